-- A table of products describes each series that sells one, in whatever store.
SELECT ids.series_id, described.* EXCLUDE (series_id)
FROM (SELECT DISTINCT series_id, part FROM {{ ids }}) AS ids
JOIN {{ relation }} AS described ON ids.part = described.series_id
