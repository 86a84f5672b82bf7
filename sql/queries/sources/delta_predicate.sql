{#- Runs in Delta's own engine, and only spares files: the user's filter is still applied to the rows. -#}
{% if dates %}({% include "sources/within_dates.sql" %}){% endif %}
{% for column, literals in partitions.items() %}
{% if dates or not loop.first %}AND{% endif %} ({{ column }} IS NULL
    {%- if literals %} OR {{ column }} IN ({% for literal in literals %}{{ literal }}{% if not loop.last %}, {% endif %}{% endfor %}){% endif %})
{% endfor %}
