SELECT * {% if replace %}EXCLUDE (__model){% endif %}, {{ model|bound }} AS __model FROM {{ relation }}
