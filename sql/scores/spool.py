"""A growing table on disk that DuckDB can scan any number of times."""

from pathlib import Path

import pyarrow as pa


class Spool:
    """Appending costs a copy, where an INSERT into DuckDB costs ten times that."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self._path, self._schema = path, schema
        self._pieces = 0

    def _piece(self, index: int) -> str:
        return f"{self._path}-{index}.arrow"

    def append(self, table: pa.Table) -> None:
        with pa.ipc.new_stream(self._piece(self._pieces), self._schema) as writer:
            writer.write_table(table, max_chunksize=1 << 16)
        self._pieces += 1

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = (
            batch for index in range(self._pieces) for batch in pa.ipc.open_stream(pa.OSFile(self._piece(index)))
        )
        return pa.RecordBatchReader.from_batches(self._schema, batches).__arrow_c_stream__(requested_schema)
