-- The plain sums of the totals, or of the suspect rows by their label.
SELECT
    coalesce(segment, {{ all|bound }}) AS segment,
    model,
    {% if dimension %}value{% else %}''{% endif %} AS label,
    min(period) AS first,
    max(period) AS last,
    {% for name, column in columns %}sum({{ column }}) AS {{ name }}, {% endfor %}
FROM {% if dimension %}{{ slices }}{% else %}{{ totals }}{% endif %}
WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }}
    AND pattern IN (FROM patterns)
    {% if dimension %}AND dimension = {{ dimension|bound }} AND value <> ''{% endif %}
GROUP BY model, label, ROLLUP (segment)
ORDER BY label
