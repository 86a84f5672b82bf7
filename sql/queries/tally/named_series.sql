SELECT sums.*, series_id, {% if "weight" not in columns %}1::DOUBLE AS {% endif %}weight
FROM {{ sums }} AS sums
JOIN {{ names }} USING (series)
