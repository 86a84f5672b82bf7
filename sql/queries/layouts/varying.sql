SELECT 1 AS found
FROM {{ relation }}
GROUP BY {% for key in keys %}{{ key }}, {% endfor %} ()
HAVING count(DISTINCT row(0 {% for column in columns %}, {{ column }}{% endfor %})) > 1
LIMIT 1
