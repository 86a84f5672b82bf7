-- A folder of Parquet files for each day. DuckDB would spend a fifth of its time on dictionaries that it then drops.
COPY (
    SELECT *, {% include "store/day.sql" %} AS __day
    FROM ({% for relation in relations %}{% if not loop.first %} UNION ALL {% endif %}FROM {{ relation }}{% endfor %})
) TO ({{ folder|bound }})
(FORMAT parquet, PARTITION_BY (__day), COMPRESSION zstd, COMPRESSION_LEVEL 1, DICTIONARY_SIZE_LIMIT 1000)
