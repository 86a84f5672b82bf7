SELECT * EXCLUDE (code, forecast, sold, described, digest) FROM {{ codes }} ORDER BY code
