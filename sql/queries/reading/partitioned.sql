SELECT rows.* EXCLUDE (__file), {% for column in added %}folders.{{ column }}, {% endfor %}
FROM {{ relation }} AS rows
{% if added %}JOIN {{ folders }} AS folders USING (__file){% endif %}
