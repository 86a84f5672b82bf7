SELECT {% for name in sums %}count(*) > {% if name in present %}count({{ name }}){% else %}0{% endif %} AS {{ name }}, {% endfor %}
FROM {{ relation }}
