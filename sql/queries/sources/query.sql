-- Stored, so that every later step sees the same rows.
USE {{ database }};
CREATE TABLE memory.main.{{ name }} AS
{{ query }}
;
USE memory;
