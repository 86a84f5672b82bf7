SELECT {% for column in columns %}count(DISTINCT {{ column }}) AS {{ column }}, {% endfor %} FROM {{ relation }}
