SELECT series_id
FROM (SELECT DISTINCT * FROM {{ relation }} WHERE series_id IS NOT NULL)
GROUP BY series_id
HAVING count(*) > 1 {% if "weight" in attributes %}OR bool_or(weight < 0 OR isinf(weight)){% endif %}
ORDER BY series_id
LIMIT 3
