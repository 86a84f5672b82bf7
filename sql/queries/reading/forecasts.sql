-- The one table that every layout maps to. A forecast is one row, or one row for each `item`.
{% set values = ["mean", "size", "variance", "zero_prob", "point", "pmf", "samples", "quantiles", "level_set",
                 "value", "value_to", "probability"]|select("in", columns)|list %}
{% set long = "value" in columns %}
SELECT
    model,
    series_id,
    {% if "origin" not in columns %}NULL::BIGINT AS {% endif %}origin,
    {% if "date" not in columns %}0::BIGINT AS {% endif %}date,
    {% for column in values + slices %}{{ column }}, {% endfor %}
    -- The codes of `Shape`, from the fullest description of a forecast to the barest.
    CASE
        {% if long and "probability" in columns %}WHEN probability IS NOT NULL THEN 9{% endif %}
        {% if long and "sample_id" in columns %}WHEN NOT is_blank(sample_id) THEN 8{% endif %}
        {% if long and "quantile_level" in columns %}WHEN quantile_level IS NOT NULL THEN 7{% endif %}
        {% if "pmf" in columns %}WHEN pmf IS NOT NULL THEN 6{% endif %}
        {% if "samples" in columns %}WHEN samples IS NOT NULL THEN 5{% endif %}
        {% if "quantiles" in columns %}WHEN level_set IS NOT NULL THEN 4{% endif %}
        {% for spread in ("size", "variance") if spread in columns and "mean" in columns %}
        WHEN mean IS NOT NULL AND {{ spread }} IS NOT NULL THEN 3
        {% endfor %}
        {% if "point" in columns %}WHEN NOT isnan(point) THEN 2{% endif %}
        {% if "mean" in columns %}WHEN mean IS NOT NULL THEN 1{% endif %}
        WHEN true THEN 0
    END::TINYINT AS shape,
    {% if long %}
    CASE shape
        WHEN 9 THEN value
        {% if "sample_id" in columns %}WHEN 8 THEN hash(sample_id) >> 11{% endif %}
        {% if "quantile_level" in columns %}WHEN 7 THEN round(quantile_level, 6){% endif %}
    END::DOUBLE AS item,
    {% endif %}
    0 {% for list in ("pmf", "samples", "quantiles") if list in columns %}+ coalesce(len({{ list }}), 0) {% endfor %}
    {% if "value_to" in columns %}+ if(value_to > value, value_to - value + 1, 0){% endif %} AS entries
FROM {{ relation }}
WHERE NOT unmade
