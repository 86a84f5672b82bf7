-- What the text columns' own numbers say about the decimal mark.
WITH cells AS (
    {% for column in columns %}
    {% if not loop.first %}UNION ALL{% endif %} SELECT {{ column }}::VARCHAR AS text FROM {{ relation }}
    {% endfor %}
), marked AS (
    SELECT text, fits_decimal_point(text) AS point, fits_decimal_comma(text) AS comma
    FROM cells
    WHERE contains(text, ',') OR contains(text, '.')
)
SELECT
    count(*) FILTER (point AND NOT comma) > 0 AS has_point,
    count(*) FILTER (comma AND NOT point) > 0 AS has_comma,
    min(text) FILTER (point AND comma AND contains(text, ',')) AS doubtful_comma,
    min(text) FILTER (point AND comma AND contains(text, '.')) AS doubtful_point
FROM marked
