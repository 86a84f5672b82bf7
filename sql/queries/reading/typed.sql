-- A user's table in our names and types. Where models have columns of their own, each gets a copy of the row.
WITH typed AS (
    SELECT
        {% for ours, each in fields.items() %}
        {% if each|length > 1 %}unnest([{% endif %}
        {% for parts in each %}
        {% for column, kind in parts %}
        {% if not loop.first %} || '_' || {% endif %}
        {% if has_totals and ours == "series_id" %}coalesce({% include "reading/value.sql" %}, if(__is_total, '', NULL))
        {% else %}{% include "reading/value.sql" %}{% endif %}
        {% endfor %}
        {% if not loop.last %},{% endif %}
        {% endfor %}
        {% if each|length > 1 %}]){% endif %} AS {{ ours }},
        {% endfor %}
        {% for ours, each in lists.items() %}
        {% if each|length > 1 %}unnest([{% endif %}
        {% for parts in each %}
        [{% for column, kind in parts %}{% include "reading/value.sql" %}, {% endfor %}]{% if not loop.last %},{% endif %}
        {% endfor %}
        {% if each|length > 1 %}]){% endif %} AS {{ ours }},
        {% endfor %}
        {% for ours, each in constants.items() %}
        {% if each|length > 1 %}unnest({{ each|bound }}){% else %}{{ each[0]|bound }}{% endif %} AS {{ ours }},
        {% endfor %}
    FROM {{ relation }}
    {% for column in spelled_dates %}
    LEFT JOIN {{ dates }} AS {{ "__" ~ column }} ON {{ column }}::VARCHAR = {{ "__" ~ column }}.__text
    {% endfor %}
)
SELECT
    * {% if "sd" in fields %}EXCLUDE (sd){% endif %}
    {% if "samples" in lists %}REPLACE (if(list_count(samples) > 0, samples, NULL) AS samples){% endif %},
    {% if "sd" in fields %}sd * abs(sd) AS variance,{% endif %}
    -- Each model of a wide table repeats the first one's actuals.
    {% if is_echo %}true AS echo,{% endif %}
    {% if "quantiles" in lists %}if(list_count(quantiles) > 0, {{ level_set|bound }}::INTEGER, NULL) AS level_set,{% endif %}
    {% if sparse %}
    -- In such a sheet an empty cell means that no forecast was made.
    true {% for ours in ("mean", "point", "value") if ours in fields %}AND {{ ours }} IS NULL {% endfor %}
    {% for ours in lists %}AND list_count(typed.{{ ours }}) = 0 {% endfor %}
    {% else %}false{% endif %} AS unmade
FROM typed
