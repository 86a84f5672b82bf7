SELECT listed.place AS series, models.place AS model, sum({{ loss }}) AS loss, sum(mean) AS mean
FROM {{ by_series }} AS sums
JOIN {{ listed }} AS listed USING (series_id)
JOIN {{ models }} AS models USING (model)
WHERE pattern IN (FROM patterns)
GROUP BY ALL
