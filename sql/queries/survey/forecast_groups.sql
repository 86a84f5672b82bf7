-- The digest leaves out the origin and the date, so that the same numbers can be told under another.
SELECT
    model, origin, date,
    count(series_id) AS n,
    count(*) - count(series_id) AS unnamed,
    sum(entries)::DOUBLE AS entries,
    max(entries)::DOUBLE AS longest,
    bit_or(1 << shape::INTEGER) AS shapes,
    hash(hash(model, {% include "survey/digest.sql" %})) AS digest,
    {% if codes %}hash(hash(model, sum(hash(hash(codes.digest))))) AS attributes{% endif %}
FROM {{ relation }} AS forecasts
{% if codes %}LEFT JOIN (SELECT series_id, digest FROM {{ codes }}) AS codes USING (series_id){% endif %}
GROUP BY model, origin, date
