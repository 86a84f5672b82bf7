-- Scaled errors by series and origin take the place of those by single forecast.
WITH exact AS (
    {% for relation in exact %}
    {% if not loop.first %}UNION ALL{% endif %}
    SELECT *, {{ labels[loop.index0]|bound }} AS dimension FROM {{ relation }}
    {% endfor %}
)
SELECT sums.* REPLACE (
    {% for name in scaled %}
    coalesce(exact.{{ name }}, sums.{{ name }}) AS {{ name }}{% if not loop.last %},{% endif %}
    {% endfor %}
)
FROM {{ sums }} AS sums
LEFT JOIN exact USING (segment, model {% for key in by %}, {{ key }}{% endfor %})
ORDER BY {% for key in by %}sums.{{ key }}, {% endfor %} sums.segment, sums.model
