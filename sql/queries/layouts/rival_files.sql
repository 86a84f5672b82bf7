SELECT 1 AS found
FROM {{ relation }}
WHERE file_model IS NOT NULL AND (SELECT min(file_model) <> max(file_model) FROM {{ relation }})
GROUP BY model, series_id
    {% for key in ("origin", "file_date", "date", "horizon", "sample_id", "quantile_level") if key in columns %}, {{ key }}{% endfor %}
HAVING min(file_model) <> max(file_model) AND count(DISTINCT hash(
    0 {% for value in ("mean", "point", "value", "quantiles", "samples") if value in columns %}, {{ value }}{% endfor %}
)) > 1
LIMIT 1
