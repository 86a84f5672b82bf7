SELECT * FROM {{ relation }}
WHERE NOT list_contains(
    {{ totals|bound }}, coalesce({% for column in ids|reverse %}lower({{ column }}::VARCHAR), {% endfor %} '')
)
