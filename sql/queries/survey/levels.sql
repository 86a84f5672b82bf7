SELECT
    model,
    {% if "item" in columns %}item{% else %}NULL{% endif %} AS level,
    {% if "level_set" in columns %}level_set{% else %}NULL{% endif %} AS level_set,
    count(*) AS n
FROM {{ relation }}
WHERE list_contains({{ shapes|bound }}, shape)
GROUP BY ALL
