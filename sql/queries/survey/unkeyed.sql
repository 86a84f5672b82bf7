SELECT {% for key in keys %}{{ key }}::VARCHAR AS {{ key }}, {% endfor %}
    {% if given != "shape" %}{{ given }}{% endif %}
FROM {{ relation }}
WHERE (false {% for key in keys %}OR {{ key }} IS NULL {% endfor %})
    AND {% if given == "shape" %}shape > 0{% else %}{{ given }} IS NOT NULL{% endif %}
LIMIT 3
