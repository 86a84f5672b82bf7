-- Each sale appears once, by the forecast that it surprised most.
WITH worst AS (
    SELECT *
    FROM {{ surprises }}
    WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }} AND list_contains({{ models|bound }}, model)
    QUALIFY row_number() OVER (PARTITION BY model, kind, series_id, period ORDER BY size DESC, horizon, mean) = 1
)
SELECT *
FROM worst
WHERE size > 0
QUALIFY row_number() OVER (PARTITION BY model, kind ORDER BY size DESC, period, series_id) <= {{ limit|bound }}
ORDER BY model, kind, size DESC, period, series_id
