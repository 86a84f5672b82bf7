SELECT 1 AS found
FROM {{ relation }}
WHERE regexp_matches(lower(concat_ws(' ' {% for column in ids %}, {{ column }}{% endfor %})), {{ pattern|bound }})
LIMIT 1
