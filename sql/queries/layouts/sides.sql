-- How often each column is 0 or 1, and how often one of a pair lies below the other.
WITH spelled AS (
    SELECT
        {% for column, is_text in columns.items() %}
        {% if is_text %}coalesce(try_cast({{ column }} AS DOUBLE), spelled_number({{ column }}::VARCHAR, ','))
        {% else %}{{ column }}::DOUBLE{% endif %} AS {{ column }},
        {% endfor %}
    FROM {{ relation }}
), numbers AS (
    SELECT {% for column in columns %}if(isfinite({{ column }}), {{ column }}, NULL) AS {{ column }}, {% endfor %}
    FROM spelled
)
SELECT
    count(*) AS n,
    [{% for flag in flags %}
        {'n': count({{ flag }}), 'zeros': count(*) FILTER ({{ flag }} = 0), 'ones': count(*) FILTER ({{ flag }} = 1)},
    {% endfor %}] AS flags,
    [{% for low, high in pairs %}{
        'n': count({{ low }} + {{ high }}),
        'below': count(*) FILTER ({{ low }} < {{ high }}),
        'above': count(*) FILTER ({{ low }} > {{ high }}),
        'alikeness': coalesce(
            sum({{ low }} * {{ high }}) ** 2
            / nullif(sum({{ low }} ** 2 + 0 * {{ high }}) * sum({{ high }} ** 2 + 0 * {{ low }}), 0),
            1
        )
    },{% endfor %}] AS pairs
FROM numbers
