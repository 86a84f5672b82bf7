SELECT * FROM {{ relation }} WHERE __cell IS NOT NULL
