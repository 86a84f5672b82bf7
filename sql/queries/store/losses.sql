-- The values that are kept, and how many of them the source has lost, apart from the series that have `vanished`.
SELECT {% for name in by %}{{ name }}, {% endfor %}
    sum(before)::BIGINT AS kept, sum(greatest(before - now, 0))::BIGINT AS lost
FROM {{ entries }} AS entries
ANTI JOIN {{ vanished }} AS vanished USING (series_id)
GROUP BY ALL
HAVING lost > 0
