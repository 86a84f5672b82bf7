-- Rows from files or a relation, each with columns of its own, in the one set of types that is `wanted`.
{% for origin, own in pieces %}
{% if not loop.first %}UNION ALL{% endif %}
SELECT
    {% for name, kind in wanted.items() %}
    {% if name == "level_set" and level_sets and name in own %}({{ level_sets|bound }})[level_set + 1]::{{ kind }}
    {% elif own.get(name) == kind %}{{ name }}
    {% elif name not in own or (name == "origin" and own[name] == "BIGINT") %}NULL::{{ kind }}
    {% elif kind == "TIMESTAMP WITH TIME ZONE" %}make_timestamptz(epoch_us({{ name }}))
    {% else %}{{ name }}::{{ kind }}{% endif %} AS {{ name }},
    {% endfor %}
FROM {% if origin is string %}{{ origin }}{% else %}read_parquet({{ origin|bound }}, hive_partitioning = false){% endif %}
{% else %}
SELECT {% for name, kind in wanted.items() %}NULL::{{ kind }} AS {{ name }}, {% endfor %} WHERE false
{% endfor %}
