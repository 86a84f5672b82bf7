SELECT table_schema AS schema, table_name AS name
FROM information_schema.tables
WHERE table_catalog = {{ database|bound }}
ORDER BY ALL
