SELECT * FROM {{ relation }}
{% if where %}WHERE (
{{ where }}
){% endif %}
