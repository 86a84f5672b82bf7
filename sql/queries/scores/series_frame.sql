WITH plain AS (
    SELECT
        model,
        series_id,
        {% for name in attributes %}max({{ name }}) AS {{ name }}, {% endfor %}
        {% for name in sums %}sum({{ name }}) AS {{ name }}, {% endfor %}
    FROM {{ relation }}
    GROUP BY model, series_id
), scaled AS (
    SELECT model, series_id, {% for name in scaled %}sum({{ name }}) AS {{ name }}, {% endfor %}
    FROM {{ origins }}
    GROUP BY model, series_id
)
SELECT plain.*, {% for name in scaled %}coalesce(scaled.{{ name }}, 0) AS {{ name }}, {% endfor %}
FROM plain
LEFT JOIN scaled ON scaled.model = plain.model AND scaled.series_id = plain.series_id
ORDER BY plain.model, plain.series_id
