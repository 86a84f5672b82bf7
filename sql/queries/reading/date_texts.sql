SELECT text, bool_or(is_main) AS is_main
FROM (
    {% for column in columns %}
    {% if not loop.first %}UNION ALL{% endif %}
    SELECT DISTINCT {{ column }}::VARCHAR AS text, {{ (column == main)|bound }} AS is_main FROM {{ relation }}
    {% endfor %}
)
WHERE NOT is_blank(text)
GROUP BY text
