SELECT model, kind, fsum(n) AS n
FROM {{ counts }}
WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }}
GROUP BY ALL
ORDER BY ALL
