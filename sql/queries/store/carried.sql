-- The kept rows that no fresh row replaces. An empty value replaces none that is `given`.
SELECT *
FROM {{ kept }} AS kept
{% if series %}SEMI JOIN {{ series }} AS series USING (series_id){% endif %}
WHERE NOT EXISTS (
    FROM {{ fresh }} AS fresh
    WHERE true {% for key in keys %}AND fresh.{{ key }} IS NOT DISTINCT FROM kept.{{ key }} {% endfor %}
        {% if given %}AND (fresh.{{ given }} IS NOT NULL OR kept.{{ given }} IS NULL){% endif %}
)
