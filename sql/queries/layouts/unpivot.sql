SELECT
    {% for column in kept %}{{ column }}, {% endfor %}
    unnest({{ periods.values()|list|bound }}) AS __period,
    unnest([{% for column in periods %}{{ column }}, {% endfor %}]) AS __cell
FROM {{ relation }}
-- A row of totals is no series.
WHERE NOT list_contains(
    {{ totals|bound }}, coalesce({% for column in ids|reverse %}lower({{ column }}::VARCHAR), {% endfor %} '')
)
