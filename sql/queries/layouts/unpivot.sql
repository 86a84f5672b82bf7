SELECT
    {% for column in kept %}{{ column }}, {% endfor %}
    unnest({{ periods.values()|list|bound }}) AS __period,
    unnest([{% for column in periods %}{{ column }}, {% endfor %}]) AS __cell
FROM {{ relation }}
