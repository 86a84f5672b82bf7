SELECT
    {% for column in kept %}{{ column }}, {% endfor %}
    unnest({{ headers.values()|list|bound }}) AS __header,
    unnest([{% for column in headers %}{{ column }}{% if as_text %}::VARCHAR{% endif %}, {% endfor %}]) AS __cell
FROM {{ relation }}
