SELECT period, pattern, segment, model, nullif(value, '')::BIGINT AS horizon,
    {% for column in columns %}{{ column }}, {% endfor %}
FROM {{ slices }}
WHERE dimension = {{ dimension|bound }}
UNION ALL
-- In format 1, each row of totals holds one horizon.
SELECT period, pattern, segment, model, horizon, {% for column in columns %}{{ column }}, {% endfor %}
FROM {{ totals }}
WHERE shortest IS NULL AND horizon IS NOT NULL
