-- Every sales line counts, and a return counts as nothing.
SELECT
    series, period, date,
    sum(if(actual < 0, 0, actual)) AS actual,
    bool_or(is_sale AND actual IS NULL) AS empty,
    min(actual) < 0 AS negative,
    false AS repeated,
    false AS conflict,
    {% include "history/beside_sales.sql" %}
FROM {{ relation }}
GROUP BY ALL
