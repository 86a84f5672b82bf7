-- Ids on one side only, and those that would match but for zeros, letter case or punctuation.
WITH strays AS (
    SELECT series_id, forecast, sold,
        regexp_replace(
            regexp_replace(lower(trim(series_id)), '\.0+$', ''), '(^|[^\pL\pN]+)0*(\d)|[^\pL\pN]+', ' \2', 'g'
        ) AS gist
    FROM {{ codes }}
    WHERE forecast <> sold
), pairs AS (
    SELECT min(series_id) FILTER (forecast) AS ours, min(series_id) FILTER (sold) AS theirs
    FROM strays
    GROUP BY gist
    HAVING bool_or(forecast) AND bool_or(sold)
)
SELECT
    count(*) AS lookalikes,
    min(ours) AS lookalike,
    arg_min(theirs, ours) AS partner,
    (SELECT coalesce(min(series_id, 3), []) FROM strays WHERE forecast) AS only_forecast,
    (SELECT coalesce(min(series_id, 3), []) FROM strays WHERE sold) AS only_sold
FROM pairs
