SELECT * REPLACE (
    {% for column in columns %}nullif({{ column }}, '') AS {{ column }}{% if not loop.last %}, {% endif %}{% endfor %}
)
FROM {{ relation }}
WHERE false {% for column in columns %} OR {{ column }} <> ''{% endfor %}
