SELECT 1 AS found
FROM {{ relation }}
WHERE spelled_number({{ column }}::VARCHAR, '.') IS NOT NULL
LIMIT 1
