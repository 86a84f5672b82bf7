SELECT
    pattern AS key,
    list(model) AS models,
    max(n)::BIGINT AS cases,
    min(oldest) AS oldest,
    max(newest) AS newest,
    min(first_origin) AS first_origin,
    max(last_origin) AS last_origin,
    greatest(max(longest), max(longest) - min(least) + 1) AS reach
FROM (
    SELECT pattern, model, sum(n) AS n, min(period) AS oldest, max(period) AS newest,
        min(coalesce(shortest, horizon)) AS least, max(horizon) AS longest,
        min(period - coalesce(horizon, 0)) AS first_origin, max(period - coalesce(shortest, horizon, 0)) AS last_origin
    FROM {{ totals }}
    WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }}
    GROUP BY ALL
)
GROUP BY pattern
