SELECT DISTINCT series_id FROM {{ relation }}
