SELECT
    * EXCLUDE (implied_origin {% if has_origin %}, origin{% endif %}),
    coalesce({% if has_origin %}origin, {% endif %}implied_origin) AS origin
FROM {{ relation }}
