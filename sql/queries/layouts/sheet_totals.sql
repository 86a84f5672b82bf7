-- A row of totals may leave some ids blank. Several that are called the same say nothing of what they cover.
WITH named AS (
    SELECT *, coalesce({% for column in ids|reverse %}lower({{ column }}::VARCHAR), {% endfor %} '') AS __last_id
    FROM {{ relation }}
), marked AS NOT MATERIALIZED (
    SELECT * EXCLUDE (__last_id), CASE
        WHEN false {% for column in ids %}OR {{ column }} IS NULL {% endfor %}
            THEN list_has_any(string_split(__last_id, ' '), {{ words|bound }})
        ELSE list_contains({{ words|bound }}, __last_id)
    END AS __is_total
    FROM named
)
SELECT * FROM marked WHERE NOT __is_total
UNION ALL (
    SELECT * FROM marked WHERE __is_total
    QUALIFY count(*) OVER (PARTITION BY {% for column in keys %}{{ column }}, {% endfor %} __header) = 1
)
