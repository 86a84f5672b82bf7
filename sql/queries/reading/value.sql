{#- One column as one of our types. `kind` says how it is written. -#}
{% if kind == "id" %}nullif(nfc_normalize({{ column }}::VARCHAR), '')
{%- elif kind == "numeric_id" %}regexp_replace(nullif({{ column }}::VARCHAR, 'nan'), '\.0+$', '')
{%- elif kind == "number" %}try_cast({{ column }} AS DOUBLE)
{%- elif kind == "number_with_point" %}spelled_number({{ column }}::VARCHAR, '.')
{%- elif kind == "number_with_comma" %}spelled_number({{ column }}::VARCHAR, ',')
{%- elif kind == "list" %}{{ column }}::DOUBLE[]
{%- elif kind == "spelled_list" %}spelled_list({{ column }}::VARCHAR)
{%- elif kind == "flag" %}spelled_flag({{ column }}::VARCHAR)
{%- elif kind == "opposite_flag" %}(NOT spelled_flag({{ column }}::VARCHAR))
{%- elif kind == "integer" %}{{ column }}::BIGINT
{%- elif kind == "timestamp" %}{{ column }}::TIMESTAMP
{%- elif kind == "as_is" %}{{ column }}
{%- elif kind == "spelled_date" %}{{ "__" ~ column }}.__parsed
{%- endif %}
