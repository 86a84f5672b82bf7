SELECT * FROM {{ relation }} WHERE NOT is_blank(__cell::VARCHAR)
