SELECT * REPLACE (regexp_replace(series_id, {{ pattern|bound }}, {{ suffix|bound }}) AS series_id) FROM {{ relation }}
