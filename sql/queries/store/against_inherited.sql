-- For each part, whether its new scores lack a forecast that the inherited ones have, and whether any differs.
{% for name, paths in (("inherited", inherited), ("fresh", fresh)) %}
{% if loop.first %}WITH{% else %},{% endif %} {{ name }} AS (
    SELECT model, series_id, origin::VARCHAR AS origin, period, actual, rps
    FROM read_parquet({{ paths|bound }}, union_by_name = true, hive_partitioning = false)
)
{% endfor %}
SELECT
    floor(coalesce(inherited.period, fresh.period) / {{ part_length|bound }})::BIGINT AS key,
    bool_or(fresh.model IS NULL) AS lacks,
    bool_or(
        inherited.actual IS DISTINCT FROM fresh.actual
        OR abs(inherited.rps - fresh.rps) > {{ noise|bound }} * (1 + abs(fresh.rps))
    ) AS differs
FROM inherited
FULL JOIN fresh
    ON inherited.period = fresh.period AND inherited.series_id = fresh.series_id AND inherited.model = fresh.model
    AND inherited.origin IS NOT DISTINCT FROM fresh.origin
GROUP BY key
