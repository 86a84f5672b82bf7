-- The ids that a checkpoint has, and those of the rows after it, perhaps only of some dates.
SELECT series_id FROM {{ relation }} {% if dates %}WHERE date IN (SELECT date FROM {{ dates }}){% endif %}
{% if older %}UNION ALL SELECT series_id FROM {{ older }}{% endif %}
