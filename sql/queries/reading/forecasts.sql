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
    -- From the fullest description of a forecast to the barest.
    CASE
        {% if long and "probability" in columns %}WHEN probability IS NOT NULL THEN {{ shapes.TABLE_ROW }}{% endif %}
        {% if long and "sample_id" in columns %}WHEN NOT is_blank(sample_id) THEN {{ shapes.SAMPLE_ROW }}{% endif %}
        {% if long and "quantile_level" in columns %}WHEN quantile_level IS NOT NULL THEN {{ shapes.QUANTILE_ROW }}{% endif %}
        {% if "pmf" in columns %}WHEN pmf IS NOT NULL THEN {{ shapes.TABLE_LIST }}{% endif %}
        {% if "samples" in columns %}WHEN samples IS NOT NULL THEN {{ shapes.SAMPLE_LIST }}{% endif %}
        {% if "quantiles" in columns %}WHEN level_set IS NOT NULL THEN {{ shapes.QUANTILE_LIST }}{% endif %}
        {% for spread in ("size", "variance") if spread in columns and "mean" in columns %}
        WHEN mean IS NOT NULL AND {{ spread }} IS NOT NULL THEN {{ shapes.NEGATIVE_BINOMIAL }}
        {% endfor %}
        {% if "point" in columns %}WHEN NOT isnan(point) THEN {{ shapes.POINT }}{% endif %}
        {% if "mean" in columns %}WHEN mean IS NOT NULL THEN {{ shapes.POISSON }}{% endif %}
        WHEN true THEN {{ shapes.EMPTY }}
    END::TINYINT AS shape,
    {% if long %}
    -- A draw is known by its number, or else by as many bits of its id's hash as a double holds.
    CASE shape
        WHEN {{ shapes.TABLE_ROW }} THEN value
        {% if "sample_id" in columns %}WHEN {{ shapes.SAMPLE_ROW }} THEN
            if(try_cast(sample_id AS UINTEGER)::VARCHAR = sample_id, try_cast(sample_id AS UINTEGER), text_hash(sample_id) >> 11)
        {% endif %}
        {% if "quantile_level" in columns %}WHEN {{ shapes.QUANTILE_ROW }} THEN round(quantile_level, {{ level_decimals|bound }}){% endif %}
    END::DOUBLE AS item,
    {% endif %}
    0 {% for list in ("pmf", "samples", "quantiles") if list in columns %}+ coalesce(len({{ list }}), 0) {% endfor %}
    {% if "value_to" in columns %}+ if(value_to > value, value_to - value + 1, 0){% endif %} AS entries
FROM {{ relation }}
WHERE NOT unmade
