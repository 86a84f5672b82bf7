SELECT origin, date, horizon
FROM (
    SELECT origin, date, try_cast(stated_horizon AS SMALLINT)::BIGINT AS horizon
    FROM (SELECT DISTINCT origin, date, stated_horizon FROM {{ relation }})
)
WHERE origin IS NOT NULL AND date IS NOT NULL AND horizon IS NOT NULL
