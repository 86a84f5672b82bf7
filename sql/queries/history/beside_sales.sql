{#- The stock and slices of one series and date, from however many rows. -#}
{% if has_stock %}min(stock) AS stock,{% endif %}
{% if has_flag %}bool_and(in_stock) AS in_stock, bool_or(in_stock) AS ever_in_stock,{% endif %}
{% for name in slices %}max({{ name }}) AS {{ name }}, {% endfor %}
