SELECT series_id, forecast, sold FROM {{ codes }} ORDER BY code
