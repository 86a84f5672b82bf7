-- Ids of several columns that differ but join to the same text.
WITH parts AS (
    SELECT DISTINCT [{% for column, kind in parts %}{% include "reading/value.sql" %}, {% endfor %}] AS parts
    FROM {{ relation }}
)
SELECT min(parts)::VARCHAR AS one, max(parts)::VARCHAR AS other
FROM parts
WHERE list_count(parts) = len(parts)
GROUP BY array_to_string(parts, '_')
HAVING count(*) > 1
LIMIT 1
