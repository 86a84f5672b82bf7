WITH by_segment AS (
    SELECT
        segment,
        model,
        {% if by %}{{ by }}{% else %}NULL{% endif %} AS value,
        {% for column in columns %}sum({{ column }}) AS {{ column }}, {% endfor %}
    FROM {{ relation }}
    GROUP BY ALL
)
SELECT
    coalesce(segment, {{ all|bound }}) AS segment,
    model,
    value,
    {% for column in columns %}sum({{ column }}) AS {{ column }}, {% endfor %}
FROM by_segment
WHERE list_contains({{ models|bound }}, model)
GROUP BY model, value, ROLLUP (segment)
