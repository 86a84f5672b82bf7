SELECT DISTINCT {{ column }} AS value FROM {{ relation }} WHERE {{ column }} IS NOT NULL ORDER BY 1
