-- Each model's forecasts beyond the compared ones, by whether the leader made them too.
WITH inside AS (
    SELECT * FROM {{ totals }} WHERE period BETWEEN {{ first|bound }} AND {{ last|bound }}
), reaches AS (
    SELECT
        period, pattern, pattern IN (FROM patterns) AS is_compared,
        min(coalesce(shortest, horizon)) AS low, max(horizon) AS high
    FROM inside
    GROUP BY period, pattern
), compared AS (
    SELECT period, min(low) AS low, max(high) AS high FROM reaches WHERE is_compared GROUP BY period
), lacking AS (
    -- Forecasts that reach a compared period from nearer or further are another schedule, and no omission.
    SELECT period, pattern
    FROM reaches
    LEFT JOIN compared USING (period)
    WHERE NOT is_compared AND NOT coalesce(reaches.low < compared.low OR reaches.high > compared.high, false)
), beyond AS (
    SELECT
        pattern, segment, model,
        min(period) AS first, max(period) AS last, sum(n) AS n, sum(actual) AS actual, sum({{ loss }}) AS loss
    FROM inside
    JOIN lacking USING (period, pattern)
    GROUP BY ALL
), leaders AS (
    SELECT pattern, segment, loss AS leader_loss FROM beyond WHERE model = {{ leader|bound }}
)
SELECT
    coalesce(segment, {{ all|bound }}) AS segment,
    model,
    if(leader_loss IS NULL, 'omitted', 'shared') AS label,
    min(first) AS first,
    max(last) AS last,
    sum(n) AS n,
    sum(actual) AS actual,
    sum(loss) AS loss,
    coalesce(sum(leader_loss), 0) AS leader_loss
FROM beyond
LEFT JOIN leaders USING (pattern, segment)
GROUP BY model, label, ROLLUP (segment)
