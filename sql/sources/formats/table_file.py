"""The kinds of data file, and what an opened one is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, listed

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
MAX_COLUMNS = 100_000
"""Over ten years of hourly columns."""


class Kind(Enum):
    """By the endings of their names."""

    DATABASE = (".duckdb", ".ddb", ".db", ".sqlite", ".sqlite3")
    PARQUET = (".parquet", ".pq")
    ARROW = (".arrow", ".feather")
    TEXT = tuple(ending + packed for packed in ("", *COMPRESSIONS) for ending in (".csv", ".tsv", ".txt"))
    SHEET = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def kind_of(path: PurePath) -> Kind | None:
    # By name alone: opening a database to look inside would drop this process's lock on it.
    name = path.name.lower()
    return next((kind for kind in Kind if name.endswith(kind.value)), None)


@dataclass(frozen=True, kw_only=True)
class TableFile:
    """A file whose rows come as Arrow batches."""

    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]
    separator: str | None = None


def text_schema(file: str, header: Sequence[str]) -> pa.Schema:
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{file} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}.")
    names = [" ".join(cell.split()) or f"__unnamed_{index}" for index, cell in enumerate(header)]
    counts = Counter(name.casefold() for name in names)
    if repeated := sorted({name for name in names if counts[name.casefold()] > 1}):
        raise InputError(f"{file}: the column {listed(repeated)} occurs more than once. Rename or drop one.")
    return pa.schema([(name, pa.string()) for name in names])


def tidied(columns: Sequence[pa.Array], schema: pa.Schema) -> pa.RecordBatch:
    """Text cells without their outer spaces, empty ones as nulls, and no row that is wholly empty."""
    kept, is_empty_row = [], None
    for column in map(pc.utf8_trim_whitespace, columns):
        is_empty = pc.equal(column, "")
        kept.append(pc.if_else(is_empty, None, column) if is_empty.true_count else column)
        is_empty_row = is_empty if is_empty_row is None else pc.and_(is_empty_row, is_empty)
    batch = pa.record_batch(kept, schema)
    return batch.filter(pc.invert(is_empty_row)) if is_empty_row is not None and is_empty_row.true_count else batch
