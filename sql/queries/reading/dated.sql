-- Fills in an origin from the settings, and dates from horizons.
WITH given AS (
    SELECT *
        {% if origin is integer %}, {{ origin|bound }}::BIGINT AS origin
        {% elif origin is not none %}, {{ origin|bound }} AS origin{% endif %}
    FROM {{ relation }}
)
{% if step %}
SELECT * {% if "date" in columns %}EXCLUDE (date){% endif %}, coalesce(
    {% if "date" in columns %}date,{% endif %}
    origin +
    {% if step == "integer" %}horizon::BIGINT
    {% else %}horizon::INTEGER * {{ ("1 " ~ step)|bound }}::INTERVAL{% endif %}
) AS date
FROM given
{% else %}
SELECT * FROM given
{% endif %}
