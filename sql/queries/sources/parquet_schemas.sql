-- Each file's columns and types, and whether it holds something that only Arrow reads rightly.
{% set files = paths|bound %}
WITH schemas AS (
    SELECT file_name,
        list_sort(list((name, type, converted_type, logical_type, scale, num_children)))::VARCHAR AS columns,
        bool_or(lower(name) IN ('file_index', '__model', '__origin')) AS has_our_names
    FROM parquet_schema({{ files }})
    GROUP BY file_name
), from_pandas AS (
    SELECT DISTINCT file_name
    FROM parquet_kv_metadata({{ files }})
    WHERE key = 'pandas' AND regexp_matches(try(decode(value)), '"period\[|"field_name": "\(|float16')
)
SELECT file_name, columns, has_our_names OR file_name IN (FROM from_pandas) AS needs_arrow
FROM schemas
