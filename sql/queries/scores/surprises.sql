-- Each sale appears once, by the forecast that it surprised most.
WITH worst AS (
    SELECT *, period = {{ newest|bound }} AS is_newest
    FROM {{ surprises }}
    WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }} AND list_contains({{ models|bound }}, model) AND size > 0
    QUALIFY row_number() OVER (
        PARTITION BY model, series_id, period ORDER BY kind = 'impossible' DESC, size DESC, horizon, mean
    ) = 1
), repeats AS (
    SELECT *, row_number() OVER (PARTITION BY model, kind, is_newest, series_id ORDER BY size DESC, period) AS repeat
    FROM worst
)
-- A series appears again only where too few others surprised.
SELECT model, kind, series_id, period, horizon, actual, mean, median, rps, cross_entropy, chance, is_newest
FROM repeats
QUALIFY row_number() OVER (
    PARTITION BY model, kind, is_newest ORDER BY repeat, size DESC, period, series_id
) <= {{ limit|bound }}
ORDER BY model, is_newest DESC, kind = 'impossible' DESC, kind = 'unlikely' DESC, size DESC, period, series_id
