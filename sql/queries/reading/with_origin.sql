SELECT *, {{ origin|bound }}{% if origin is integer %}::BIGINT{% endif %} AS {{ column }} FROM {{ relation }}
