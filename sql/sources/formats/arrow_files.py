"""Arrow (Feather) files, and the Parquet files whose columns need converting."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from ...errors import InputError
from ..pandas_columns import PandasColumns
from .table_file import Kind, TableFile, kind_of


@contextmanager
def _opened(path: Path) -> Iterator[tuple[pa.Schema, Iterator[pa.RecordBatch]]]:
    try:
        with pa.OSFile(str(path)) as source:
            if kind_of(path) is Kind.PARQUET:
                from pyarrow.parquet import ParquetFile

                parquet = ParquetFile(source)
                yield parquet.schema_arrow, parquet.iter_batches()
            else:
                reader = pa.ipc.open_file(source)
                yield reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name} cannot be read: {error}") from None


def open_arrow(path: Path) -> TableFile:
    with _opened(path) as (schema, _):
        columns = PandasColumns(schema)

    def batches() -> Iterator[pa.RecordBatch]:
        # Opened anew, so that a thousand files do not wait with their handles open.
        with _opened(path) as (_, rows):
            yield from map(columns.converted, rows)

    return TableFile(schema=columns.schema, batches=batches())
