SELECT file_date, file_date::TIMESTAMP AS origin, {% if has_dates %}max(date)::TIMESTAMP AS last{% endif %}
FROM {{ relation }}
WHERE file_date IS NOT NULL
GROUP BY file_date
