WITH by_segment AS (
    SELECT
        segment,
        model,
        (hash(series_id) % {{ clusters|bound }}::UBIGINT)::BIGINT AS cluster,
        {% for column in columns %}sum({{ column }}) AS {{ column }}, {% endfor %}
    FROM {{ by_series }}
    WHERE pattern IN (FROM patterns)
    GROUP BY ALL
)
SELECT
    coalesce(segment, {{ all|bound }}) AS segment,
    model,
    cluster,
    {% for column in columns %}sum({{ column }}) AS {{ column }}, {% endfor %}
FROM by_segment
WHERE list_contains({{ models|bound }}, model)
GROUP BY model, cluster, ROLLUP (segment)
