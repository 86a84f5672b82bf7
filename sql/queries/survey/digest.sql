{#- The sum of the rows' hashes, which ignores their order. Hashing twice keeps swapped values apart. -#}
sum(hash(hash(
    text_hash(series_id)
    {%- for column in content -%}
    ,
    {% if column == "level_set" %}({{ level_marks|bound }})[level_set + 1]
    {%- elif columns[column] == "VARCHAR" %}text_hash({{ column }})
    {%- else %}{{ column }}{% endif %}
    {%- endfor %}
))) FILTER (series_id IS NOT NULL)
