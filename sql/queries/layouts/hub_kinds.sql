WITH kinds AS (
    SELECT model, target, output_type, dateless, count(*) AS n, bool_or(number IS NULL) AS has_words
    FROM {{ relation }}
    GROUP BY ALL
)
SELECT
    model, target, output_type, n,
    CASE
        WHEN dateless THEN 'dateless'
        WHEN output_type = 'pmf' AND has_words THEN 'categorical'
        WHEN output_type IN ('quantile', 'sample', 'pmf', 'mean', 'median') THEN NULL
        ELSE coalesce(output_type, 'untyped')
    END AS problem
FROM kinds
ORDER BY ALL
