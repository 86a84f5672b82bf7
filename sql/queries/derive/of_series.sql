SELECT {% for column in columns %}{{ column }}, {% endfor %}
FROM {{ relation }}
{% if among %}SEMI{% else %}ANTI{% endif %} JOIN {{ ids }} USING (series_id)
