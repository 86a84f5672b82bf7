-- Rows of one series and date must agree.
SELECT
    series, period, {% if keeps_date %}date,{% endif %}
    if(max(actual) < 0, 0, max(actual)) AS actual,
    max(actual) IS NULL AND bool_or(is_sale) AS empty,
    max(actual) < 0 AS negative,
    {% if may_repeat %}false{% else %}count(actual) > 1{% endif %} AS repeated,
    coalesce(
        min(actual) < max(actual)
            {% if has_stock %}OR min(stock) < max(stock){% endif %}
            {% if has_flag %}OR min(in_stock) < max(in_stock){% endif %},
        false
    ) AS conflict,
    false AS lacks_rows,
    {% include "history/beside_sales.sql" %}
FROM {{ relation }}
GROUP BY series, period {% if keeps_date %}, date{% endif %}
