SELECT
    coalesce(segment, {{ all|bound }}) AS segment,
    model,
    {% for key in by %}{{ key }}, {% endfor %}
    {% for column in columns %}sum({{ column }}) AS {{ column }}, {% endfor %}
FROM {{ relation }}
WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }}
    AND pattern IN (FROM patterns)
    AND list_contains({{ models|bound }}, model)
GROUP BY model, {% for key in by %}{{ key }}, {% endfor %} ROLLUP (segment)
ORDER BY {% for key in by %}{{ key }}, {% endfor %} 1, 2
