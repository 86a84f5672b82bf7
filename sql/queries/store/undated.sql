-- The series have no dates, so they are all kept as one day.
SELECT {% for name in columns %}{{ name }}, {% endfor %} 0::BIGINT AS date FROM {{ relation }} WHERE series_id IS NOT NULL
