SELECT * FROM read_parquet(
    {{ paths|bound }},
    union_by_name = true,
    hive_partitioning = {{ partitioned|bound }},
    hive_types_autocast = false
)
