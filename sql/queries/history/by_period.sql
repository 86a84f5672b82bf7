-- Dates are added up to periods.
SELECT
    series, period,
    -- Rounding makes the sum the same in whatever order the rows come.
    round(sum(actual), 9) AS actual,
    bool_or(empty) AS empty,
    bool_or(negative) AS negative,
    bool_or(repeated) AS repeated,
    bool_or(conflict) AS conflict,
    count(actual) < {% if rules.transactions %}1{% else %}any_value(periods.rows){% endif %} AS lacks_rows,
    {% if has_stock and rules.stock_step %}
    -- A count from before the period's last sale is not its closing stock.
    if(
        epoch(max(date::TIMESTAMP) FILTER (stock IS NOT NULL))::BIGINT // {{ rules.stock_step|bound }}
            >= epoch(max(date::TIMESTAMP))::BIGINT // {{ rules.stock_step|bound }},
        arg_max(stock, date),
        NULL
    ) AS stock,
    {% elif has_stock %}arg_max(stock, date) AS stock,{% endif %}
    {% if has_flag %}bool_and(in_stock) AS in_stock, bool_or(ever_in_stock) AS ever_in_stock,{% endif %}
    {% for name in slices %}max({{ name }}) AS {{ name }}, {% endfor %}
FROM {{ relation }}
JOIN {{ periods }} AS periods USING (period)
GROUP BY series, period
