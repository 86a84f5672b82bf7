-- Each scaled error's mean over the forecasts of one series from one origin.
SELECT
    (hash(series_id) % {{ clusters|bound }}::UBIGINT)::BIGINT AS cluster,
    series_id,
    origin,
    model,
    {% if split_by %}{{ split_by }},{% endif %}
    -- Only a series with no recent sales can change its segment within an origin.
    min(segment) AS segment,
    {% for name in constant %}min({{ name }}) AS {{ name }}, {% endfor %}
    {% for name, power in powers.items() %}
    (sum({{ name }}) / sum(scaled_n)) {% if power != 1 %}** {{ power|bound }}{% endif %} AS {{ name }},
    {% endfor %}
FROM {{ relation }}
WHERE NOT is_pooled {% if patterns %}AND pattern IN (FROM {{ patterns }}){% endif %}
GROUP BY series_id, origin, model {% if split_by %}, {{ split_by }}{% endif %}
UNION ALL BY NAME
-- These rows hold totals of such means already.
SELECT model, segment, {% for name in [split_by]|select|list + constant|list + powers|list %}{{ name }}, {% endfor %}
FROM {{ relation }}
WHERE is_pooled {% if patterns %}AND pattern IN (FROM {{ patterns }}){% endif %}
