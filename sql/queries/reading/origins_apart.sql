-- Whether each model has one origin or none, and not the same.
WITH origins AS (
    SELECT DISTINCT model, coalesce({% if has_origin %}origin, {% endif %}implied_origin) AS origin FROM {{ relation }}
)
SELECT count(*) = count(DISTINCT model) AND count(DISTINCT [origin]) > 1 AS apart FROM origins
