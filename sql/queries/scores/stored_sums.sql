-- A file of sums may also hold those of parts that have since been replaced.
SELECT * EXCLUDE (part)
FROM read_parquet({{ paths|bound }}, union_by_name = true, hive_partitioning = false)
WHERE part IN (FROM {{ parts }})
