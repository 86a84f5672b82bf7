-- The featured series, and then the costliest. Figures are those of the leader's compared forecasts.
WITH by_segment AS (
    SELECT
        series_id,
        segment,
        {% for name in attributes %}min({{ name }}::VARCHAR) AS {{ name }}, {% endfor %}
        sum(n) AS forecasts,
        sum(n) FILTER (is_compared) AS n,
        sum(actual) FILTER (is_compared) AS actual,
        sum({{ loss }} * weight) FILTER (is_compared) AS cost
    FROM (SELECT *, model = {{ leader|bound }} AND pattern IN (FROM patterns) AS is_compared FROM {{ by_series }})
    WHERE model IN (FROM {{ models }})
    GROUP BY series_id, segment
), by_id AS (
    SELECT
        series_id::VARCHAR AS series_id,
        -- A series can move between segments, and is listed under its usual one.
        arg_max(segment::VARCHAR, (forecasts, segment::VARCHAR)) AS segment,
        {% for name in attributes %}min({{ name }}) AS {{ name }}, {% endfor %}
        sum(forecasts) AS forecasts,
        coalesce(sum(n), 0) AS n,
        sum(actual) AS actual,
        sum(cost) AS cost
    FROM by_segment
    GROUP BY series_id
)
SELECT *, cost / (SELECT nullif(sum(cost), 0) FROM by_id) AS share, (SELECT count(*) FROM by_id) AS total
FROM by_id
LEFT JOIN {{ featured }} USING (series_id)
-- Single precision hides the last digits, in which parallel sums differ.
ORDER BY place NULLS LAST, cost::FLOAT DESC NULLS LAST, series_id
LIMIT {{ limit|bound }}
