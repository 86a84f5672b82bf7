-- Each model's forecasts of the series that the leader has none of, with their share of that model's sales.
WITH marked AS (
    SELECT *, series_id NOT IN (SELECT series_id FROM {{ by_series }} WHERE model = {{ leader|bound }}) AS is_lacked
    FROM {{ by_series }}
)
SELECT
    coalesce(segment, {{ all|bound }}) AS segment,
    model,
    sum(n * is_lacked::INTEGER) AS n,
    coalesce(sum(actual * is_lacked::INTEGER) / nullif(sum(actual), 0), 0) AS share
FROM marked
GROUP BY model, ROLLUP (segment)
