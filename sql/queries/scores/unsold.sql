-- The series that sold nothing at all, though the models were sure of sales. Against 0, RPS is about the forecast.
WITH compared AS (
    SELECT * FROM {{ by_series }} WHERE pattern IN (FROM patterns)
), unsold AS (
    SELECT series_id
    FROM compared
    GROUP BY series_id
    HAVING sum(actual) = 0
        AND sum(rps) / sum(n) * least(sum(n) / count(DISTINCT model), {{ periods|bound }}) >= {{ sure|bound }}
)
SELECT
    coalesce(segment, {{ all|bound }}) AS segment,
    model,
    sum(n) AS n,
    sum(rps) AS rps,
    if(isnan(sum(mean)), sum(rps), sum(mean)) AS point
FROM compared
WHERE series_id IN (FROM unsold)
GROUP BY model, ROLLUP (segment)
