standing.series_id = rows.series_id
    AND {% if lines %}standing.day = {% include "store/day.sql" %}{% else %}standing.date = rows.date{% endif %}
