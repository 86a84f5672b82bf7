-- Each series at each date, with its values as they are kept and as the source now has them.
-- Sales lines count by their number in a day, since a mended time loses nothing. Other repeats say nothing more.
WITH sides AS (
    SELECT series_id, date, {{ given }} IS NOT NULL AS is_given, true AS is_kept FROM {{ kept }}
    UNION ALL
    SELECT series_id, date, {{ given }} IS NOT NULL, false FROM {{ fresh }}
)
SELECT
    series_id,
    ({% include "store/day.sql" %})::BIGINT AS day,
    {% if not lines %}date,{% endif %}
    max(sides.date) FILTER (is_kept) AS last_kept,
    bool_or(NOT is_kept) AS is_shown,
    least(count(*) FILTER (is_given AND is_kept) {% if not lines %}, 1{% endif %}) AS before,
    least(count(*) FILTER (is_given AND NOT is_kept) {% if not lines %}, 1{% endif %}) AS now,
FROM sides
GROUP BY ALL
HAVING bool_or(is_kept)
