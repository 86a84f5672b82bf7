"""Databases that are reached through an ADBC driver. DuckDB files are attached instead, in `duckdb_files`."""
