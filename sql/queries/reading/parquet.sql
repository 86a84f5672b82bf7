SELECT * FROM read_parquet({{ paths|bound }}, union_by_name = true, hive_partitioning = false, filename = '__file')
