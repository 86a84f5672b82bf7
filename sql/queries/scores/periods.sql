SELECT DISTINCT period
FROM {{ counts }}
WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }} AND kind = {{ kind|bound }}
ORDER BY period
