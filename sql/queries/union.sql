{% for relation in relations %}
{% if not loop.first %}UNION ALL BY NAME{% endif %} SELECT * FROM {{ relation }}
{% endfor %}
