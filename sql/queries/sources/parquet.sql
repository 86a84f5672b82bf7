-- Files with the same columns, and what their paths add: one value for all, or one for each file.
SELECT *
    {% for column, value in same.items() %}, {{ value|bound }}::VARCHAR AS {{ column }}{% endfor %}
    {% for column, values in by_file.items() %}
    , ({{ values|bound }}::VARCHAR[])[file_index::BIGINT + 1] AS {{ column }}
    {% endfor %}
FROM read_parquet({{ paths|bound }}, hive_partitioning = false)
