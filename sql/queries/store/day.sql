{#- The day of a row, as `days_of` gives it. -#}
{% if date_type == "BIGINT" %}date
{%- elif date_type == "DATE" %}date - DATE '1970-01-01'
{%- else %}floor(epoch_us(date) / 86400e6)::BIGINT{% endif %}
