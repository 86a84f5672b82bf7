{#- Runs on the user's own server, in its dialect. -#}
SELECT {% for column, reading in columns %}{% include reading %}{% if not loop.last %}, {% endif %}{% else %}*{% endfor %}
FROM {% if query %}(
{{ query }}
) given{% else %}{{ table }}{% endif %}
WHERE {% if no_rows %}1 = 0{% else %}1 = 1{% endif %}
{% if where %}AND (
{{ where }}
){% endif %}
{% if dates %}AND ({% include "sources/within_dates.sql" %}){% endif %}
