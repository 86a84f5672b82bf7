{#- A SQLite column may hold any type in any row, while its driver guesses one from the first rows. -#}
CASE
    WHEN typeof({{ column }}) <> 'real' THEN coalesce(CAST({{ column }} AS TEXT), '')
    WHEN {{ column }} = CAST({{ column }} AS INTEGER) THEN CAST(CAST({{ column }} AS INTEGER) AS TEXT)
    ELSE quote({{ column }})
END AS {{ column }}
