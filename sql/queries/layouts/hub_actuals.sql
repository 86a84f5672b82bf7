-- A hub's actuals repeat for each target, output type and release.
SELECT * FROM {{ relation }}
WHERE true
    {% if hub.target and wanted %}AND {{ hub.target }} = {{ wanted|bound }}{% endif %}
    {% if hub.output_type %}AND lower({{ hub.output_type }}) NOT IN ('pmf', 'cdf'){% endif %}
{% if hub.as_of %}
QUALIFY rank() OVER (
    PARTITION BY {% for key in keys %}{{ key }}, {% endfor %} 0 ORDER BY {{ hub.as_of }}::TIMESTAMP DESC
) = 1
{% endif %}
