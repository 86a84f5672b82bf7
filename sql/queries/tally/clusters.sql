WITH by_segment AS (
    SELECT
        segment,
        model,
        (hash(series_id) % {{ clusters|bound }}::UBIGINT)::BIGINT AS cluster,
        sum({{ count }}) AS count,
        sum({{ loss }}) AS loss
    FROM {{ by_series }}
    WHERE pattern IN (FROM patterns)
    GROUP BY ALL
)
SELECT coalesce(segment, 'all') AS segment, model, cluster, sum(count) AS count, coalesce(sum(loss), 0) AS loss
FROM by_segment
WHERE list_contains({{ models|bound }}, model)
GROUP BY model, cluster, ROLLUP (segment)
