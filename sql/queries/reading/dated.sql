SELECT
    rows.* {% if "date" in columns %}EXCLUDE (date){% endif %},
    coalesce({% if "date" in columns %}rows.date, {% endif %}dates.date) AS date
FROM {{ relation }} AS rows
LEFT JOIN {{ dates }} AS dates USING (origin, horizon)
