SELECT rows.*, dates.origin AS {{ column }} FROM {{ relation }} AS rows LEFT JOIN {{ dates }} AS dates USING (file_date)
