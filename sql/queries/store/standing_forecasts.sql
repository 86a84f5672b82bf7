-- The kept forecasts of which the source has only a part, or an empty row. One that was given twice can be mended.
WITH sides AS (
    SELECT *, true AS is_kept FROM {{ kept }}
    UNION ALL
    SELECT *, false FROM {{ fresh }}
    WHERE shape <> {{ empty|bound }} {% if "item" in content %}AND (item IS NULL OR value IS NOT NULL){% endif %}
), distinct_rows AS (
    SELECT model, series_id, origin, date, {% for name in content %}{{ name }}, {% endfor %}
        count(*) FILTER (is_kept) AS kept, bool_or(NOT is_kept) AS is_shown
    FROM sides
    GROUP BY ALL
)
SELECT model, series_id, origin, date
FROM distinct_rows
GROUP BY ALL
HAVING min(kept) > 0 AND NOT bool_and(is_shown) AND (
    NOT bool_or(is_shown)
    OR count(*) = {% if "item" in content %}count(DISTINCT (shape, item)){% else %}1{% endif %}
)
