"""DuckDB: the readers of users' data, the snapshot that scoring reads, and the score store."""
