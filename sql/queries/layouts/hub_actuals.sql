-- A hub's actuals repeat for each target, output type and release.
SELECT * FROM {{ relation }}
WHERE true
    {% if target and wanted %}AND {{ target }} = {{ wanted|bound }}{% endif %}
    {% if output_type %}AND lower({{ output_type }}) NOT IN ('pmf', 'cdf'){% endif %}
{% if as_of %}
QUALIFY rank() OVER (
    PARTITION BY {% for key in keys %}{{ key }}, {% endfor %} 0 ORDER BY {{ as_of }}::TIMESTAMP DESC
) = 1
{% endif %}
