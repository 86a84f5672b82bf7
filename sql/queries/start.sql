SET TimeZone = {{ timezone|bound }};
SET enable_progress_bar = false;

CREATE MACRO is_blank(text) AS
    text IS NULL OR upper(text) IN ('', 'NA', 'N/A', '#N/A', '<NA>', 'NULL', 'NONE', 'NAT', '\N', '-', '–');

CREATE MACRO fits_decimal_point(text) AS
    regexp_full_match(text, '[-+−]?(\d*|[1-9]\d{0,2}([,''’\pZ]\d{3})+)(\.\d*)?([eE][-+]?\d+)?');
CREATE MACRO fits_decimal_comma(text) AS
    regexp_full_match(text, '[-+−]?(\d*|[1-9]\d{0,2}([.''’\pZ]\d{3})+)(,\d*)?([eE][-+]?\d+)?');

-- Only a spelling that fits both ways, such as 1.234, depends on the file's mark.
CREATE MACRO spelled_number(text, mark) AS try_cast(
    CASE
        WHEN fits_decimal_comma(text) AND (mark = ',' OR NOT fits_decimal_point(text))
            THEN translate(regexp_replace(text, '[.''’\pZ]', '', 'g'), ',−', '.-')
        WHEN fits_decimal_point(text) THEN replace(regexp_replace(text, '[,''’\pZ]', '', 'g'), '−', '-')
        ELSE text
    END AS DOUBLE
);

-- NumPy prints a list with spaces alone.
CREATE MACRO spelled_list(text) AS coalesce(
    try(CAST(text AS DOUBLE[])),
    try(CAST(replace(regexp_replace(text, '([\d.])\s+', '\1,', 'g'), ',]', ']') AS DOUBLE[]))
);

CREATE MACRO spelled_flag(text) AS
    coalesce(try_cast(text AS BOOLEAN), spelled_number(text, '.') <> 0);

-- DuckDB's own hash is often the same for texts that differ only in every 8th byte. Shifted, those bytes count.
CREATE MACRO text_hash(text) AS hash(text, concat('.', text));
