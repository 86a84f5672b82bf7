SELECT
    count(*) FILTER (is_blank(__cell::VARCHAR)) AS blanks,
    count(*) FILTER (spelled_number(__cell::VARCHAR, '.') = 0) AS zeros
FROM {{ relation }}
