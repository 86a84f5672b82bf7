"""Takes in Arrow rows that can be read only once, since later steps query them several times."""

import glob
from collections.abc import Iterable, Iterator

import pyarrow as pa

from ..errors import InputError
from ..session import Session

MOST_STORED_COLUMNS = 500
"""DuckDB sets a block aside for each column of a table, which a sheet of hourly columns cannot afford."""


def stored(session: Session, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> str:
    """As a table of the session, which spills to disk past its memory limit."""
    failures: list[InputError] = []

    def guarded() -> Iterator[pa.RecordBatch]:
        try:
            yield from batches
        except InputError as error:
            # DuckDB would wrap it in an error of its own.
            failures.append(error)

    stream = session.register(pa.RecordBatchReader.from_batches(schema, guarded()))
    relation = session.define("select", stored=True, relation=stream, where=None)
    if failures:
        raise failures[0]
    return relation


def spooled(session: Session, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> str:
    """As a file in the scratch folder, so that no more than a batch is ever in memory."""
    from pyarrow.parquet import ParquetWriter

    path = session.scratch / f"{session.new_name('fetched')}.parquet"
    with ParquetWriter(path, schema, compression="none", write_statistics=False) as writer:
        for batch in batches:
            writer.write_batch(batch, row_group_size=1 << 17)
    return session.define("sources/parquet", paths=[glob.escape(str(path))], same={}, by_file={})
