-- The series of which the source has no row, each with the number of its days that are kept.
SELECT series_id, count(DISTINCT {% include "store/day.sql" %}) AS days
FROM {{ kept }} AS kept
ANTI JOIN {{ source }} AS source USING (series_id)
GROUP BY series_id
