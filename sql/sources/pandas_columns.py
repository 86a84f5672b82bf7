"""What pandas writes to Arrow and DuckDB cannot take: periods, names of several levels, half-precision numbers."""

import ast
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import InputError

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_MONTHS_IN = {"Y": 12, "A": 12, "Q": 3, "M": 1}
_CLOCK_UNITS = {"h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s"}
_WEEK_ZERO = -10
"""Days from 1970 to the Monday on which pandas begins to count weeks that end on a Sunday."""


def joined(levels: Sequence[object]) -> str:
    """One name for a column that has several."""
    return "_".join(filter(None, (str(level).strip() for level in levels)))


def _flat(name: str) -> str:
    try:
        levels = ast.literal_eval(name)
    except (ValueError, SyntaxError):
        return name
    return joined(levels) if isinstance(levels, tuple) else name


def _starts(count: NDArray[np.int64], unit: str, end: str) -> NDArray[np.datetime64]:
    """pandas counts periods from 1970, and names years, quarters and weeks by their end."""
    if unit in _MONTHS_IN:
        months = count * _MONTHS_IN[unit] + _MONTHS.index(end or "DEC") - 11
        return months.astype("M8[M]").astype("M8[D]")
    if unit == "W":
        return (_WEEK_ZERO + 7 * count + _WEEKDAYS.index(end or "SUN")).astype("M8[D]")
    if unit == "B":
        return np.asarray(np.busday_offset(np.zeros(count.size, "M8[D]"), count))
    if unit == "D":
        return count.astype("M8[D]")
    if unit in _CLOCK_UNITS:
        return count.astype(f"M8[{_CLOCK_UNITS[unit]}]").astype("M8[us]")
    raise InputError(f"Periods of {unit!r} cannot be read. Turn them into dates with to_timestamp().")


def _as_dates(ordinals: pa.Array, frequency: str) -> pa.Array:
    """A period of several days becomes the text FIRST/LAST, which keeps its length. Any other is its start."""
    named = frequency.lstrip("0123456789")
    unit, _, end = named.partition("-")
    length = int(frequency.removesuffix(named) or 1)
    distinct = ordinals.dictionary_encode()
    count = distinct.dictionary.to_numpy()
    first = _starts(count, unit, end)
    if unit in _CLOCK_UNITS or unit == "B" or (unit, length) == ("D", 1):
        return pa.array(first).take(distinct.indices)
    last = _starts(count + length, unit, end) - np.timedelta64(1, "D")
    return pa.array(map("{}/{}".format, first, last), pa.string()).take(distinct.indices)


class PandasColumns:
    def __init__(self, schema: pa.Schema) -> None:
        written = schema.pandas_metadata or {}
        is_stacked = len(written.get("column_indexes", ())) > 1
        self._names = {name: _flat(name) if is_stacked else name for name in schema.names}
        counted = {field.name for field in schema if getattr(field.type, "storage_type", field.type) == pa.int64()}
        self._periods = {
            self._names[column["field_name"]]: period[1]
            for column in written.get("columns", ())
            if (period := re.fullmatch(r"period\[(.+)\]", column["numpy_type"])) and column["field_name"] in counted
        }
        empty = pa.record_batch([pa.nulls(0, field.type) for field in schema], schema.names)
        self.schema: pa.Schema = self.converted(empty).schema

    def converted(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        names = [self._names[name] for name in batch.schema.names]
        columns = []
        for name, column in zip(names, batch.columns, strict=True):
            if name in self._periods:
                column = _as_dates(getattr(column, "storage", column), self._periods[name])
            elif pa.types.is_float16(column.type):
                column = column.cast(pa.float32())
            elif pa.types.is_float16(getattr(column.type, "value_type", pa.null())):
                column = column.cast(pa.large_list(pa.float32()))
            columns.append(column)
        return pa.record_batch(columns, names)
