SELECT * FROM {{ relation }} LIMIT {{ rows|bound }}
