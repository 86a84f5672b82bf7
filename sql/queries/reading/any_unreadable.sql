-- Whether a plain cast leaves some text in these columns unread.
SELECT 1 AS found
FROM (SELECT unnest([{% for column in columns %}{{ column }}::VARCHAR, {% endfor %}]) AS text FROM {{ relation }})
WHERE CASE WHEN try_cast(text AS DOUBLE) IS NULL THEN NOT is_blank(text) ELSE false END
LIMIT 1
