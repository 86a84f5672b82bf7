-- The digest is a sum, so it ignores the order of rows. Hashing twice keeps swapped values apart.
SELECT
    model, origin, date,
    count(series_id) AS n,
    count(*) - count(series_id) AS unnamed,
    sum(entries)::DOUBLE AS entries,
    max(entries)::DOUBLE AS longest,
    hash(hash(model, origin, date), sum(hash(hash(
        series_id {% for column in content %}, forecasts.{{ column }}{% endfor %} {% if codes %}, codes.digest{% endif %}
    )))) AS digest
FROM {{ relation }} AS forecasts
{% if codes %}LEFT JOIN {{ codes }} AS codes USING (series_id){% endif %}
GROUP BY model, origin, date
