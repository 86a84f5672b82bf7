SELECT
    count(*) FILTER (forecast) AS forecast,
    count(*) FILTER (sold) AS sold,
    count(*) FILTER (forecast AND sold) AS matched,
    count(*) FILTER (forecast AND described) AS described
FROM {{ codes }}
