-- How many of a model's compared forecasts belong to series that sold at each mean rate.
SELECT segment::VARCHAR AS segment, rate, sum(n) AS n
FROM (
    SELECT segment, sum(n) AS n, sum(actual) / sum(n) AS rate
    FROM {{ by_series }}
    WHERE model = {{ model|bound }} AND pattern IN (FROM patterns)
    GROUP BY series_id, segment
)
GROUP BY ALL
