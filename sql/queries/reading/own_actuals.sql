-- The forecasts' own actuals against the separate ones, where either shows a sale.
WITH own AS (
    SELECT DISTINCT series_id, date, actual
    FROM {{ forecasts }}
    WHERE date IN (SELECT date FROM {{ dates }} WHERE NOT agrees) AND NOT isnan(actual)
        {% if echoes %}AND echo IS NULL{% endif %}
), pairs AS (
    SELECT series_id, own.date, greatest(own.actual, 0) AS own, greatest(apart.actual, 0) AS separate
    FROM {{ actuals }} AS apart
    JOIN own USING (series_id, date)
    WHERE apart.actual IS NOT NULL AND (own.actual > 0 OR apart.actual > 0)
), compared AS (
    SELECT *, abs(own - separate) > {{ rounding|bound }} * greatest(own, separate) AS differs FROM pairs
)
SELECT
    count(*) + (SELECT coalesce(sum(selling), 0)::BIGINT FROM {{ dates }} WHERE agrees) AS selling,
    count(*) FILTER (differs) AS differing,
    min({'series_id': series_id, 'date': date::VARCHAR, 'own': own, 'separate': separate}, 3) FILTER (differs) AS examples
FROM compared
