SELECT rows.* REPLACE (coalesce(moves.stated, rows.origin) AS origin)
FROM {{ relation }} AS rows
LEFT JOIN {{ moves }} AS moves ON rows.origin = moves.given
