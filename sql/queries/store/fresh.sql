-- The source's rows of some dates, and of those perhaps only some models and origins.
SELECT *
FROM {{ relation }} AS source
{% if groups %}
SEMI JOIN {{ groups }} AS groups
    ON source.date = groups.date AND source.model = groups.model AND source.origin IS NOT DISTINCT FROM groups.origin
{% endif %}
WHERE {% for key in keys if key != "origin" %}{{ key }} IS NOT NULL AND {% endfor %}
    date IN (SELECT date FROM {{ dates }})
