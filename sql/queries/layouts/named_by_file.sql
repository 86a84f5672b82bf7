SELECT * REPLACE (coalesce(file_model, model) AS model) FROM {{ relation }}
