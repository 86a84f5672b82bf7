SELECT series, period, if(isinf(value), 0, value) AS value FROM {{ history }} WHERE NOT isnan(value)
