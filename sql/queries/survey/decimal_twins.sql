-- Ids such as 7 and 7.0, which are one number saved in two ways.
SELECT plain.series_id AS one, decimal.series_id AS other
FROM {{ codes }} AS decimal
JOIN {{ codes }} AS plain ON plain.series_id = regexp_replace(decimal.series_id, '(^|_)(\d+)\.0(_|$)', '\1\2\3', 'g')
WHERE contains(decimal.series_id, '.0') AND plain.series_id <> decimal.series_id
    AND ((plain.forecast AND decimal.forecast) OR (plain.sold AND decimal.sold))
ORDER BY ALL
LIMIT 1
