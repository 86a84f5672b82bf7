CREATE {% if stored %}TABLE{% else %}VIEW{% endif %} {{ name }} AS
{{ body }}
