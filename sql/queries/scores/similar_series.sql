SELECT series_id
FROM (SELECT DISTINCT series_id::VARCHAR AS series_id FROM {{ by_series }})
ORDER BY jaro_winkler_similarity(lower(series_id), lower({{ wanted|bound }})) DESC, series_id
LIMIT {{ limit|bound }}
