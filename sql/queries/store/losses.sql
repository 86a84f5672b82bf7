-- For each day, the rows that are kept and how many fewer the source has.
WITH sides AS (
    {% for relation in (kept, fresh) %}
    {% if not loop.first %}UNION ALL{% endif %}
    SELECT series_id, date, {% if loop.first %}true{% else %}false{% endif %} AS is_kept
    FROM {{ relation }}
    WHERE {{ given }} IS NOT NULL
    {% endfor %}
), counted AS (
    -- Only sales lines count by their number. Any other row that is repeated says nothing more.
    SELECT
        date,
        {% if lines %}count(*) FILTER (is_kept) AS before, count(*) FILTER (NOT is_kept) AS now
        {% else %}bool_or(is_kept)::INTEGER AS before, bool_or(NOT is_kept)::INTEGER AS now{% endif %}
    FROM sides
    GROUP BY series_id, date
)
SELECT
    {% include "store/day.sql" %} AS day,
    sum(before)::BIGINT AS kept,
    greatest(sum(before - now), 0)::BIGINT AS lost,
    count(*) > 1 AND bool_and(now > 0 AND before % greatest(now, 1) = 0)
        AND min(before // greatest(now, 1)) = max(before // greatest(now, 1)) AS was_repeated
FROM counted
GROUP BY day
