SELECT
    date,
    {% if "actual" in columns %}
    count(actual) AS filled,
    count(*) FILTER (actual < 0) AS negatives,
    count(*) FILTER (actual > 0) AS sold,
    {% else %}
    0::BIGINT AS filled,
    0::BIGINT AS negatives,
    0::BIGINT AS sold,
    {% endif %}
    {% if "stock" in columns %}max(stock) <= 0
    {% elif "in_stock" in columns %}NOT bool_or(in_stock)
    {% else %}false{% endif %} AS only_outs,
    count(series_id) AS n,
    count(*) - count(series_id) AS unnamed,
    hash(hash({% if columns.date == "BIGINT" %}date{% else %}epoch_us(date){% endif %}, {% include "survey/digest.sql" %}))
        AS digest
FROM {{ relation }}
GROUP BY date
