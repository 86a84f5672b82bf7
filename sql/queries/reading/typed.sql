-- A user's table in our names and types.
SELECT
    {% for ours, parts in fields.items() %}
    {% for column, kind in parts %}{% if not loop.first %} || '_' || {% endif %}{% include "reading/value.sql" %}{% endfor %}
        AS {{ ours }},
    {% endfor %}
    {% if model is not none %}{{ model|bound }} AS model,{% endif %}
    -- Each model of a wide table repeats the first one's actuals.
    {% if is_echo %}true AS echo,{% endif %}
    {% if quantiles %}
    [{% for column, kind in quantiles %}{% include "reading/value.sql" %}, {% endfor %}] AS quantiles,
    {{ level_set|bound }}::INTEGER AS level_set,
    {% endif %}
    {% if sparse %}
    -- In such a sheet an empty cell means that no forecast was made.
    coalesce({% for column, kind in sparse %}{% include "reading/value.sql" %}, {% endfor %} NULL) IS NULL
    {% else %}false{% endif %} AS unmade
FROM {{ relation }}
{% for column in spelled_dates %}
LEFT JOIN {{ dates }} AS {{ "__" ~ column }} ON {{ column }}::VARCHAR = {{ "__" ~ column }}.__text
{% endfor %}
