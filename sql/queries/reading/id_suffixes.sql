SELECT DISTINCT regexp_extract(series_id, {{ pattern|bound }}) AS suffix
FROM (SELECT DISTINCT series_id FROM {{ relation }} WHERE series_id IS NOT NULL)
