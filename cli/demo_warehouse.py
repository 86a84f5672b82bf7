"""Writes the demo's database."""

from pathlib import Path

import duckdb
import pyarrow as pa


def write_warehouse(path: Path, tables: dict[str, pa.Table]) -> None:
    # Users open it with whatever DuckDB client they have.
    with duckdb.connect(path, config={"storage_compatibility_version": "v1.0.0"}) as connection:
        for name, table in tables.items():
            connection.from_arrow(table).create(name)
