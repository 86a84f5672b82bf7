-- The kept rows of the entries that stand, and the source's rows of all others.
SELECT * FROM {{ kept }} AS rows
WHERE EXISTS (FROM {{ standing }} AS standing WHERE {% include "store/same_entry.sql" %})
UNION ALL
SELECT rows.*
    {% if filled %}
    -- A column of stock that is empty or gone takes nothing away.
    REPLACE ({% for name in filled %}coalesce(rows.{{ name }}, old.{{ name }}) AS {{ name }}{% if not loop.last %}, {% endif %}{% endfor %})
    {% endif %}
FROM {{ fresh }} AS rows
{% if filled %}
LEFT JOIN (
    SELECT series_id, date, {% for name in filled %}min({{ name }}) AS {{ name }}, {% endfor %}
    FROM {{ kept }}
    GROUP BY ALL
) AS old USING (series_id, date)
{% endif %}
WHERE NOT EXISTS (
    FROM {{ standing }} AS standing WHERE {% include "store/same_entry.sql" %} AND rows.date <= standing.last_kept
)
