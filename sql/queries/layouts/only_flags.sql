-- A sheet that holds nothing but true and false, or 1 and 0, gives flags and not units.
SELECT bool_and(is_blank(text) OR try_cast(text AS BOOLEAN) IS NOT NULL OR text IN ('0.0', '1.0')) AS flags
FROM (SELECT DISTINCT __cell::VARCHAR AS text FROM {{ relation }})
