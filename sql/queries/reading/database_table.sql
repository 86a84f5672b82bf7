SELECT * FROM {{ database }}.{{ schema }}.{{ name }}
