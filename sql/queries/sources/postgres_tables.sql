SELECT nspname::text AS schema, relname::text AS name, pg_table_is_visible(pg_class.oid) AS is_visible
FROM pg_class
JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname <> 'information_schema' AND nspname !~ '^pg_'
ORDER BY 1, 2
