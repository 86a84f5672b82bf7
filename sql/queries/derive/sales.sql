SELECT series, period, value FROM {{ history }} WHERE NOT isnan(value)
