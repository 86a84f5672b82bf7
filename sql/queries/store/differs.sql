-- Whether the source has a row that is not kept. With `key`, only one whose key is kept counts.
SELECT EXISTS (
    SELECT {% for name in columns %}{{ name }}, {% endfor %} FROM {{ source }}
    {% if key %}WHERE {{ key }} IN (SELECT {{ key }} FROM {{ kept }}){% endif %}
    EXCEPT
    SELECT {% for name in columns %}{{ name }}, {% endfor %} FROM {{ kept }}
) AS differs
