SELECT * FROM {{ relation }} ORDER BY series, period
