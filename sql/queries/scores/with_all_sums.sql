-- SQL's sum passes over NULL, but NaN keeps a total undefined.
SELECT
    {% for key in keys %}{% if key not in present %}NULL::BIGINT AS {% endif %}{{ key }}, {% endfor %}
    {% for name in sums %}coalesce({% if name in present %}{{ name }}, {% endif %}'NaN'::DOUBLE) AS {{ name }}, {% endfor %}
FROM {{ relation }}
