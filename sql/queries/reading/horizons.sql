SELECT DISTINCT origin, horizon FROM {{ relation }} WHERE origin IS NOT NULL AND NOT isnan(horizon)
