-- One sortable integer stands for a row's slot, series and model.
SELECT
    groups.key + (codes.code::BIGINT << {{ model_bits|bound }}) AS key,
    groups.chunk + (codes.code::BIGINT * groups.shards // {{ series|bound }})::INTEGER AS chunk,
    {% for column in content %}forecasts.{{ column }}, {% endfor %}
FROM {{ relation }} AS forecasts
JOIN {{ groups }} AS groups
    ON forecasts.date = groups.date
    AND forecasts.model = groups.model
    AND forecasts.origin IS NOT DISTINCT FROM groups.origin
JOIN {{ codes }} AS codes ON forecasts.series_id = codes.series_id
WHERE forecasts.date BETWEEN {{ first|bound }}::{{ date_type }} AND {{ last|bound }}::{{ date_type }}
