-- The days on which every kept line is one of the source's, and each is there the same number of times too often.
WITH counted AS (
    SELECT date, count(*) FILTER (is_kept) / count(*) FILTER (NOT is_kept) AS times
    FROM (
        SELECT series_id, date, actual, true AS is_kept FROM {{ kept }}
        UNION ALL
        SELECT series_id, date, actual, false FROM {{ fresh }}
    )
    GROUP BY series_id, date, actual
    HAVING bool_or(is_kept)
)
SELECT ({% include "store/day.sql" %})::BIGINT AS day
FROM counted
GROUP BY day
HAVING count(*) > 1 AND bool_and(isfinite(times) AND times % 1 = 0) AND min(times) = max(times)
