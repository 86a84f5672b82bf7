-- For each series with a loss: on how many days, those that are `cut` apart, and on how many it is kept.
WITH losing AS (
    SELECT series_id, count(DISTINCT day) AS lost
    FROM {{ entries }}
    WHERE before > now AND day NOT IN (SELECT day FROM {{ cut }})
    GROUP BY series_id
)
SELECT
    series_id,
    lost,
    count(DISTINCT {% include "store/day.sql" %}) AS kept,
    series_id IN (SELECT series_id FROM {{ source }} WHERE series_id IS NOT NULL) AS is_shown
FROM {{ kept }} AS rows
JOIN losing USING (series_id)
GROUP BY series_id, lost
