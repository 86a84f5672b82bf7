-- The rows whose keys the `others` lack.
SELECT * FROM {{ relation }} AS rows
WHERE NOT EXISTS (
    FROM {{ others }} AS others
    WHERE true {% for key in keys %}AND others.{{ key }} IS NOT DISTINCT FROM rows.{{ key }} {% endfor %}
)
