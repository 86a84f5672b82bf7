-- The forecasts of some models, over a range of dates.
SELECT * FROM {{ relation }}
WHERE date BETWEEN {{ first|bound }}::{{ date_type }} AND {{ last|bound }}::{{ date_type }}
    {% if models is not none %}AND model IN (SELECT unnest({{ models|bound }})){% endif %}
