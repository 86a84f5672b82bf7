-- Codes follow the ids' order, so that ties break the same way in every run.
SELECT
    series_id,
    (row_number() OVER (ORDER BY series_id) - 1)::INTEGER AS code,
    forecasts.series_id IS NOT NULL AS forecast,
    actuals.series_id IS NOT NULL AS sold,
    {% if series %}series.series_id IS NOT NULL{% else %}false{% endif %} AS described,
    {% for name in attributes %}{{ name }}, {% endfor %}
    {% if series %}
    hash(text_hash(series_id) {% for name in attributes %}, text_hash({{ name }}::VARCHAR){% endfor %}) AS digest
    {% else %}NULL AS digest{% endif %}
FROM {{ forecasts }} AS forecasts
FULL JOIN {{ actuals }} AS actuals USING (series_id)
{% if series %}LEFT JOIN (SELECT DISTINCT * FROM {{ series }}) AS series USING (series_id){% endif %}
WHERE series_id IS NOT NULL
