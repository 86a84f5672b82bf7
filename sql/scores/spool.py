"""A growing table on disk that DuckDB can scan any number of times."""

import secrets
from pathlib import Path

import pyarrow as pa

_BATCH_ROWS = 1 << 16
"""DuckDB shares an Arrow stream among its threads a batch at a time."""


class Spool:
    """Appending costs a copy, where an INSERT into DuckDB costs ten times that."""

    def __init__(self, folder: Path, schema: pa.Schema) -> None:
        self._folder, self.schema = folder, schema
        self._pieces: list[str] = []

    def append(self, table: pa.Table) -> None:
        piece = str(self._folder / f"{secrets.token_hex(8)}.arrow")
        with pa.ipc.new_stream(piece, self.schema) as writer:
            writer.write_table(table, max_chunksize=_BATCH_ROWS)
        self._pieces.append(piece)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = (batch for piece in self._pieces for batch in pa.ipc.open_stream(pa.memory_map(piece)))
        return pa.RecordBatchReader.from_batches(self.schema, batches).__arrow_c_stream__(requested_schema)
