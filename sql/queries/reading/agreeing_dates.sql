-- The dates on which each model and origin has just the separate sales. Only the others need a join by series.
WITH own AS (
    SELECT date, sum(if(actual > 0, hash(hash(text_hash(series_id), actual)), 0)) AS digest
    FROM {{ forecasts }}
    {% if echoes %}WHERE echo IS NULL{% endif %}
    GROUP BY date {% for key in keys %}, {{ key }}{% endfor %}
), apart AS (
    SELECT date, sum(hash(hash(text_hash(series_id), actual))) AS digest, count(*) AS selling
    FROM {{ actuals }}
    WHERE actual > 0 AND date BETWEEN (SELECT min(date) FROM own) AND (SELECT max(date) FROM own)
    GROUP BY date
)
SELECT own.date, bool_and(own.digest = coalesce(apart.digest, 0)) AS agrees, coalesce(max(selling), 0) AS selling
FROM own
LEFT JOIN apart USING (date)
GROUP BY own.date
