-- A stored score is its own sum.
SELECT
    *,
    1::DOUBLE AS n,
    (actual = floor(actual))::DOUBLE AS whole_actuals,
    {% if not weighted %}1::DOUBLE AS weight{% endif %}
FROM read_parquet({{ paths|bound }}, hive_partitioning = false)
WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }}
