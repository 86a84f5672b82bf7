INSERT INTO {{ table }} SELECT * FROM {{ rows }}
