-- The actuals of totals that have none of their own.
SELECT parts.total AS series_id, date, sum(if(actual < 0, 0, actual)) AS actual
FROM (SELECT {% if not lines %}DISTINCT{% endif %} series_id, date, actual FROM {{ relation }}) AS sales
JOIN {{ parts }} AS parts ON sales.series_id = parts.part
GROUP BY ALL
