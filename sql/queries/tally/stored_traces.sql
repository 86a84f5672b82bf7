SELECT model, series_id, period, horizon, actual, median, low, high
FROM {{ by_series }} AS scores
WHERE series_id IN (SELECT series_id FROM {{ wanted }}) AND EXISTS (
    FROM {{ wanted }} AS wanted
    WHERE wanted.series_id = scores.series_id AND wanted.model = scores.model AND period BETWEEN first AND last
)
ORDER BY period, origin NULLS FIRST
