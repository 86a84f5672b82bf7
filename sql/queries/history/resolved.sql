-- What was sold and what could be, as the settings read them.
SELECT
    *,
    CASE
        WHEN empty THEN NULL
        {% if rules.missing == "zero" %}ELSE coalesce(actual, 0){% else %}WHEN NOT lacks_rows THEN actual{% endif %}
    END AS sales,
    {% if has_stock %}
    if(stock < 0, 0, stock) {% if rules.stock_at == "close" %}+ coalesce(sales, 0){% endif %}
    {% else %}NULL::DOUBLE{% endif %} AS available,
    coalesce(
        available = 0 {% if has_flag %}OR (NOT ever_in_stock AND coalesce(actual, 0) = 0){% endif %}, false
    ) AS nothing_to_sell
FROM {{ relation }}
