CAST({{ column }} AS text) AS {{ column }}
