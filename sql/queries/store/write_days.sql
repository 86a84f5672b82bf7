-- A folder of Parquet files for each day.
COPY (
    SELECT *, {% include "store/day.sql" %} AS __day
    FROM ({% for relation in relations %}{% if not loop.first %} UNION ALL {% endif %}FROM {{ relation }}{% endfor %})
) TO ({{ folder|bound }}) (FORMAT parquet, PARTITION_BY (__day), COMPRESSION zstd, COMPRESSION_LEVEL 1)
