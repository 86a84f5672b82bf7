SELECT
    {% for column in kept %}{{ column }}, {% endfor %}
    unnest({{ periods.values()|list|bound }}) AS __period,
    unnest([{% for column in periods %}{{ column }}, {% endfor %}]) AS __cell
FROM {{ relation }}
-- A row of totals is no series.
WHERE true
{% for column in ids %}
    AND coalesce(lower({{ column }}::VARCHAR), '') NOT IN ('total', 'totals', 'grand total', 'subtotal', 'sum')
{% endfor %}
