-- A column with nothing in it is a period still to come, or a shut day.
SELECT coalesce(sum(blanks), 0) AS blanks, coalesce(sum(zeros), 0) AS zeros
FROM (
    SELECT count(*) - count(__cell) AS blanks, count(*) FILTER (spelled_number(__cell::VARCHAR, '.') = 0) AS zeros
    FROM {{ relation }}
    GROUP BY {{ date }}
    HAVING count(__cell) > 0
)
