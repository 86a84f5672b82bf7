-- For each segment's pair of models, the share of series that the first won, among those where they differ.
WITH pairs AS (
    SELECT
        pairs.segment,
        sum({{ loss }}) FILTER (model = leader) AS own,
        sum({{ loss }}) FILTER (model = other) AS theirs
    FROM {{ by_series }} AS sums
    JOIN {{ pairs }} AS pairs ON pairs.segment IN (sums.segment, {{ all|bound }}) AND model IN (leader, other)
    WHERE pattern IN (FROM patterns)
    GROUP BY pairs.segment, series_id
)
SELECT segment, avg((own < theirs)::DOUBLE) AS won
FROM pairs
WHERE least(own, theirs) < greatest(own, theirs) * (1 - sign(greatest(own, theirs)) * {{ rounding|bound }})
GROUP BY segment
