-- One row for each series and period, in that order. `state` holds the bits of `State`.
{% set lines = rules.transactions %}
WITH given AS (
    {% for side, relation, dates in sides %}
    {% if not loop.first %}UNION ALL BY NAME{% endif %}
    SELECT codes.code AS series, dates.period::INTEGER AS period, source.* EXCLUDE (series_id),
        {% if side == "actuals" %}true{% else %}false{% endif %} AS is_sale
    FROM {{ relation }} AS source
    JOIN {{ dates }} AS dates ON source.date = dates.date
    JOIN {{ codes }} AS codes ON source.series_id = codes.series_id
    {% endfor %}
), by_date AS (
    {% if not merges %}
    SELECT
        * REPLACE (if(actual < 0, 0, actual) AS actual),
        actual IS NULL AS empty,
        false AS repeated,
        false AS conflict,
        {% if "in_stock" in columns %}in_stock AS ever_in_stock,{% endif %}
    FROM given
    {% else %}
    SELECT
        series, period, {% if adds_up %}date,{% endif %}
        {% if lines %}
        sum(if(actual < 0, 0, actual)) AS actual,
        bool_or(is_sale AND actual IS NULL) AS empty,
        false AS repeated,
        false AS conflict,
        {% else %}
        if(max(actual) < 0, 0, max(actual)) AS actual,
        max(actual) IS NULL {% if sides|length > 1 %}AND bool_or(is_sale){% endif %} AS empty,
        {% if embedded %}false{% else %}count(actual) > 1{% endif %} AS repeated,
        coalesce(min(actual) < max(actual), false)
            {% for name in ("stock", "in_stock") if name in columns %}
            OR coalesce(min({{ name }}) < max({{ name }}), false)
            {% endfor %} AS conflict,
        {% endif %}
        {% if "stock" in columns %}min(stock) AS stock,{% endif %}
        {% if "in_stock" in columns %}bool_and(in_stock) AS in_stock, bool_or(in_stock) AS ever_in_stock,{% endif %}
        {% for name in slices %}max({{ name }}) AS {{ name }}, {% endfor %}
    FROM given
    GROUP BY ALL
    {% endif %}
), by_period AS (
    {% if adds_up %}
    SELECT
        series, period,
        -- Rounding makes the sum the same in whatever order the rows come.
        round(sum(actual), 9) AS actual,
        bool_or(empty) AS empty,
        bool_or(repeated) AS repeated,
        bool_or(conflict) AS conflict,
        {% if rules.finer_step and not lines %}count(actual) < any_value(periods.rows)
        {% else %}count(actual) = 0{% endif %} AS lacks_rows,
        {% if "stock" in columns and rules.stock_step %}
        -- A count from before the period's last sale is not its closing stock.
        if(
            epoch(max(date::TIMESTAMP) FILTER (stock IS NOT NULL))::BIGINT // {{ rules.stock_step|bound }}
                >= epoch(max(date::TIMESTAMP))::BIGINT // {{ rules.stock_step|bound }},
            arg_max(stock, date),
            NULL
        ) AS stock,
        {% elif "stock" in columns %}arg_max(stock, date) AS stock,{% endif %}
        {% if "in_stock" in columns %}bool_and(in_stock) AS in_stock, bool_or(ever_in_stock) AS ever_in_stock,{% endif %}
        {% for name in slices %}max({{ name }}) AS {{ name }}, {% endfor %}
    FROM by_date
    JOIN {{ periods }} AS periods USING (period)
    GROUP BY series, period
    {% else %}
    SELECT *, false AS lacks_rows FROM by_date
    {% endif %}
), resolved AS (
    SELECT
        *,
        CASE
            WHEN empty THEN NULL
            {% if rules.missing == "zero" %}ELSE coalesce(actual, 0){% else %}WHEN NOT lacks_rows THEN actual{% endif %}
        END AS sales,
        {% if "stock" in columns %}
        if(stock < 0, 0, stock) {% if rules.stock_at == "close" %}+ coalesce(sales, 0){% endif %}
        {% else %}NULL::DOUBLE{% endif %} AS available,
        coalesce(
            available = 0 {% if "in_stock" in columns %}OR (NOT ever_in_stock AND coalesce(actual, 0) = 0){% endif %},
            false
        ) AS nothing_to_sell
    FROM by_period
)
SELECT
    series,
    period,
    coalesce(if(nothing_to_sell, NULL, sales), 'NaN') AS value,
    (
        if(lacks_rows AND NOT empty, 1, 0)
        + if(nothing_to_sell, 2, 0)
        + if(sales >= available {% if "in_stock" in columns %}OR NOT in_stock{% endif %}, 4, 0)
        + if(sales > available, 8, 0)
        + if(repeated, 16, 0)
        + if(conflict, 32, 0)
    )::TINYINT AS state,
    {% if "stock" in columns %}if(sales > available, sales, coalesce(available, 'Infinity')) AS stock,{% endif %}
    {% for name in slices %}{{ name }}, {% endfor %}
FROM resolved
ORDER BY series, period
