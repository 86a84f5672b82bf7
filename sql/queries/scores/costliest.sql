WITH by_id AS (
    SELECT series_id, sum(n) AS n, sum(actual) AS actual, sum(mean) AS mean, sum({{ loss }} * weight) AS cost
    FROM {{ by_series }}
    WHERE model = {{ model|bound }} AND pattern IN (FROM patterns)
    GROUP BY series_id
)
SELECT
    series_id::VARCHAR AS series_id,
    n::BIGINT AS n,
    actual,
    cost,
    cost / (SELECT sum(cost) FROM by_id) AS share,
    mean / nullif(actual, 0) - 1 AS bias
FROM by_id
WHERE cost > 0
-- Single precision hides the last digits, in which parallel sums differ.
ORDER BY cost::FLOAT DESC, series_id
LIMIT {{ limit|bound }}
