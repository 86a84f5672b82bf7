SELECT
    series_id,
    {% if bucket %}
    {% set length = (bucket * 1000000)|bound %}
    date - to_microseconds(((epoch_us(date) % {{ length }}) + {{ length }}) % {{ length }}) AS date,
    {% elif dated %}date,
    {% else %}0::BIGINT AS date,{% endif %}
    {% for column in columns %}
    {% if column in ("actual", "stock") %}if(isnan({{ column }}), NULL, {{ column }}) AS {% endif %}{{ column }},
    {% endfor %}
FROM {{ relation }}
{% if echoes %}WHERE echo IS NULL{% endif %}
