SELECT * FROM {% if database %}{{ database }}.{% endif %}{{ schema }}.{{ name }}
