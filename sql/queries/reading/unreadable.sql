-- A few rows whose text in `column` is not of its kind.
SELECT {% for key in keys %}{{ key }}::VARCHAR AS {{ key }}, {% endfor %}{{ column }}::VARCHAR AS {{ column }}
FROM {{ relation }}
WHERE CASE
    WHEN {% include "reading/value.sql" %} IS NULL THEN NOT is_blank({{ column }}::VARCHAR)
    ELSE false
END
LIMIT 3
