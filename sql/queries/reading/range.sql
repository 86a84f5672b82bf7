SELECT min({{ column }})::DOUBLE AS low, max({{ column }})::DOUBLE AS high, bool_and({{ column }} % 1 = 0) AS whole
FROM {{ relation }}
