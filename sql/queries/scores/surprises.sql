-- Each sale appears once, by the forecast that it surprised most.
WITH worst AS (
    SELECT *
    FROM {{ surprises }}
    WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }} AND list_contains({{ models|bound }}, model)
    QUALIFY row_number() OVER (PARTITION BY model, kind, series_id, period ORDER BY size DESC, horizon, mean) = 1
), repeats AS (
    SELECT *, row_number() OVER (PARTITION BY model, kind, series_id ORDER BY size DESC, period) AS repeat
    FROM worst
    WHERE size > 0
)
-- A series appears again only where too few others surprised.
SELECT model, kind, series_id, period, horizon, actual, mean, median, rps, cross_entropy
FROM repeats
QUALIFY row_number() OVER (PARTITION BY model, kind ORDER BY repeat, size DESC, period, series_id) <= {{ limit|bound }}
ORDER BY model, kind, size DESC, period, series_id
