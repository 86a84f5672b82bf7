-- The forecasts of some dates, all from one origin. With `stamps`, the origin is given to them.
SELECT * {% if stamps %}REPLACE ({{ origin|bound }}::{{ origin_type }} AS origin){% endif %}
FROM {{ relation }}
WHERE date IN (SELECT date FROM {{ dates }}) {% if not stamps %}AND origin = {{ origin|bound }}::{{ origin_type }}{% endif %}
