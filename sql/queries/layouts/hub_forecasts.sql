SELECT
    {% if "quantile" in forms %}if(output_type = 'quantile', number, NULL) AS quantile_level,{% endif %}
    {% if "sample" in forms %}if(output_type = 'sample', output_type_id, NULL) AS sample_id,{% endif %}
    {% if "pmf" in forms %}if(output_type = 'pmf', value, NULL) AS probability,{% endif %}
    {% if "mean" in forms %}if(output_type = 'mean', value, NULL) AS mean,{% endif %}
    {% if "median" in forms %}if(output_type = 'median', value, NULL) AS point,{% endif %}
    * EXCLUDE (output_type, output_type_id, number, dateless)
    REPLACE (if(output_type = 'pmf', number, value) AS value)
FROM {{ relation }} AS rows
WHERE NOT dateless AND EXISTS (
    FROM {{ kept }} AS kept
    WHERE kept.model = rows.model
        AND kept.output_type = rows.output_type
        AND kept.target IS NOT DISTINCT FROM rows.target
)
