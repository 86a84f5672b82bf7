-- The rows of actuals or stock in the periods that are needed.
SELECT
    codes.code AS series,
    dates.period::INTEGER AS period,
    source.* EXCLUDE (series_id),
    {{ is_sale|bound }} AS is_sale
FROM {{ relation }} AS source
JOIN {{ dates }} AS dates ON source.date = dates.date
JOIN {{ codes }} AS codes ON source.series_id = codes.series_id
