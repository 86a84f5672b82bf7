-- The rows that are to be forgotten, or else the rest.
SELECT * FROM {{ relation }}
WHERE {% if rest %}NOT{% endif %} (
    date IN (SELECT date FROM {{ dates }})
    {% if models %}AND model IN (SELECT unnest({{ models|bound }})){% endif %}
    {% if series %}AND series_id IN (SELECT unnest({{ series|bound }})){% endif %}
)
