{#- A row with no date may get one from its horizon, or else must be refused. -#}
{{ dates.column }} IS NULL OR (
    {%- if dates.start %}{{ dates.column }} >= DATE {{ dates.start }}{% endif %}
    {%- if dates.start and dates.stop %} AND {% endif %}
    {%- if dates.stop %}{{ dates.column }} <= DATE {{ dates.stop }}{% endif %})
