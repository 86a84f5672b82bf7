-- The values of a partition column that the filter keeps, as literals. It fails if the filter needs other columns.
SELECT DISTINCT '''' || replace({{ column }}::VARCHAR, '''', '''''') || '''' AS literal
FROM ({% include "select.sql" %})
WHERE {{ column }} IS NOT NULL
