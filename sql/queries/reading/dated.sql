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
    {% if step == "integer" %}
    origin + horizon::BIGINT
    {% else %}
    -- An origin may fall anywhere in its period.
    {% if step == "month" %}date_trunc('month', origin)
    {% elif step == "week" and anchor is not none %}
    origin::DATE - ((origin::DATE - DATE '1970-01-01' - {{ anchor|bound }}) % 7)::INTEGER
    {% elif step == "hour" %}origin
    {% else %}origin::DATE{% endif %}
    + horizon::INTEGER * {{ ("1 " ~ step)|bound }}::INTERVAL
    {% endif %}
) AS date
FROM given
{% else %}
SELECT * FROM given
{% endif %}
