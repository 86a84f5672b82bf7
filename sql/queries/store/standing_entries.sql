-- The entries whose kept rows stay. Where there is no `cut` to tell, the source cancels nothing.
SELECT * FROM {{ entries }}
{% if cut %}
WHERE (day IN (SELECT day FROM {{ cut }}) AND (before > 0 OR NOT is_shown))
    OR (before > now AND series_id IN (SELECT series_id FROM {{ series }}))
{% else %}
WHERE before > now OR NOT is_shown
{% endif %}
