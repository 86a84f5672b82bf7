SELECT
    series_id,
    {% if bucketed %}
    -- Every time zone's hours begin on a quarter hour, so sales lines lose nothing here.
    date - to_microseconds(((epoch_us(date) % 900000000) + 900000000) % 900000000) AS date,
    {% elif dated %}date,
    {% else %}0::BIGINT AS date,{% endif %}
    {% for column in columns %}
    {% if column in ("actual", "stock") %}if(isnan({{ column }}), NULL, {{ column }}) AS {% endif %}{{ column }},
    {% endfor %}
FROM {{ relation }}
{% if echoes %}WHERE echo IS NULL{% endif %}
