{% for column in columns %}
{% if not loop.first %}UNION{% endif %}
SELECT text FROM (SELECT DISTINCT {{ column }}::VARCHAR AS text FROM {{ relation }}) WHERE NOT is_blank(text)
{% endfor %}
