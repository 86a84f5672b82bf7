"""Dates of any type as integers, so that a table lives through a change of its date column's type."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Ints
from ..calendar.periods import Calendar
from ..calendar.steps import DAY

INTEGER = "BIGINT"
MICROSECONDS = 1_000_000
_NARROW_TO_WIDE = {
    INTEGER: pa.int64(),
    "DATE": pa.date32(),
    "TIMESTAMP": pa.timestamp("us"),
    "TIMESTAMP WITH TIME ZONE": pa.timestamp("us", "UTC"),
}
TIME_COLUMNS = ("origin", "date")


def widest(kinds: Iterable[str]) -> str:
    """The type that holds them all. An integer origin beside dated ones is one that was not given."""
    return max(kinds, key=list(_NARROW_TO_WIDE).index)


def as_ticks(table: pa.Table) -> pa.Table:
    """With its dates and origins as microseconds since 1970, or as the integers that they are."""
    for name in {*TIME_COLUMNS} & {*table.column_names}:
        values = table[name].cast(pa.timestamp("us")) if pa.types.is_date(table[name].type) else table[name]
        table = table.set_column(table.column_names.index(name), name, values.cast(pa.int64()))
    return table


def as_dates(table: pa.Table, columns: dict[str, str]) -> pa.Table:
    """The reverse of `as_ticks`, to the types that `columns` gives."""
    for name in {*TIME_COLUMNS} & {*table.column_names}:
        values = table[name].cast(pa.timestamp("us")) if columns[name] == "DATE" else table[name]
        table = table.set_column(table.column_names.index(name), name, values.cast(_NARROW_TO_WIDE[columns[name]]))
    return table


def days_of(ticks: pa.ChunkedArray, kind: str) -> Ints:
    """The day of each date, in UTC if it has a zone. An integer period is its own day."""
    return np.asarray(ticks, np.int64) // (1 if kind == INTEGER else DAY * MICROSECONDS)


def calendar_of_days(kind: str, dated: bool = True) -> Calendar:
    """The calendar whose periods are the store's days."""
    return Calendar("single" if not dated else "integer" if kind == INTEGER else "day")
