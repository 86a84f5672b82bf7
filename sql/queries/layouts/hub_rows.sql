SELECT
    * REPLACE (lower(output_type) AS output_type),
    {% if "target" not in columns %}NULL::VARCHAR AS target,{% endif %}
    CASE WHEN lower(output_type) IN ('quantile', 'pmf')
        THEN coalesce(try_cast(output_type_id AS DOUBLE), spelled_number(output_type_id, ','))
    END AS number,
    {% if "date" in columns or "horizon" in columns %}
    true {% for name in ("date", "horizon") if name in columns %}AND {{ name }} IS NULL {% endfor %}
    {% else %}false{% endif %} AS dateless
FROM {{ relation }}
