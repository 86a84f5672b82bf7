-- The id columns that totals group by, beside what [series] says.
WITH keys AS (SELECT DISTINCT * EXCLUDE (unmade) FROM {{ keys }})
SELECT * FROM keys {% if series %}FULL JOIN {{ series }} USING (series_id){% endif %}
