-- Each row is taken for the only one of its series and period.
SELECT
    * REPLACE (if(actual < 0, 0, actual) AS actual),
    actual IS NULL AS empty,
    given.actual < 0 AS negative,
    false AS repeated,
    false AS conflict,
    false AS lacks_rows,
    {% if has_flag %}in_stock AS ever_in_stock,{% endif %}
FROM {{ relation }} AS given
