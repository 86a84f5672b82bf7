-- As the kernels take it. `value` is NaN where the period says nothing about demand.
SELECT
    series,
    period,
    coalesce(if(nothing_to_sell, NULL, sales), 'NaN') AS value,
    (
        if(lacks_rows AND NOT empty, {{ bits.LACKS_ROWS }}, 0)
        + if(nothing_to_sell, {{ bits.NOTHING_TO_SELL }}, 0)
        + if(sales >= available {% if has_flag %}OR NOT in_stock{% endif %}, {{ bits.SOLD_OUT }}, 0)
        + if(sales > available, {{ bits.OVERSOLD }}, 0)
        + if(repeated, {{ bits.REPEATED }}, 0)
        {#- A return among sales lines is no flaw. #}
        + if(negative {% if rules.transactions %}AND sales = 0{% endif %}, {{ bits.NEGATIVE }}, 0)
        + if(conflict, {{ bits.CONFLICT }}, 0)
    )::TINYINT AS state,
    {% if has_stock %}if(sales > available, sales, coalesce(available, 'Infinity')) AS stock,{% endif %}
    {% for name in slices %}{{ name }}, {% endfor %}
FROM {{ relation }}
