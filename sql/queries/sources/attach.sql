ATTACH ? AS {{ name }} (TYPE duckdb, READ_ONLY)
