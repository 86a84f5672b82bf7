"""Sorts a chunk's rows into forecasts, and drops duplicates."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...sql.errors import InputError, described, listed
from ...sql.shapes import MAX_ENTRIES, RowShape
from ...sql.snapshot.snapshot import Snapshot
from .runs import ranges, starts_of_runs

_SHAPES_OF_ROWS = max(RowShape) - RowShape.TABLE_LIST + 1
"""Each shape that spans rows sorts apart, after the one row of any other shape."""
_KEYS_SHOWN = 3


def _points_as_means(rows: pa.Table) -> pa.Table:
    """Beside other forms, the same numbers must score the same, whatever their column is called."""
    if "point" not in rows.column_names:
        return rows
    is_point = pc.equal(rows["shape"], RowShape.POINT.value)
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    columns["shape"] = pc.if_else(is_point, pa.scalar(RowShape.POISSON.value, pa.int8()), rows["shape"])
    columns["mean"] = pc.if_else(is_point, rows["point"], columns.get("mean"))
    for name in {"size", "variance", "zero_prob"}.intersection(columns):
        columns[name] = pc.if_else(is_point, None, rows[name])
    return pa.table(columns)


class Assembly:
    """The forecasts of some snapshot rows, in order of their keys."""

    def __init__(self, rows: pa.Table, snapshot: Snapshot) -> None:
        rows = _points_as_means(rows) if snapshot.rules.points_as_means else rows
        self._rows, self._snapshot = rows, snapshot
        key, shape = rows["key"].to_numpy(), rows["shape"].to_numpy()
        order = np.argsort(key)
        repeats = np.zeros(0, np.int64)
        if not starts_of_runs(key[order]).all():
            order, repeats = self._without_repeats(order, key, shape)
        self._order = order
        key = key[order]
        self._first = np.flatnonzero(starts_of_runs(key))
        self._stop = np.append(self._first, order.size)[1:]
        self.key: Ints = key[self._first]
        self.head: Ints = order[self._first]
        """Each forecast's first row."""
        self.shape = shape[order[self._stop - 1]]
        owners = np.searchsorted(self.key, rows["key"].take(repeats).to_numpy())
        whole = self.shape[owners] < RowShape.QUANTILE_ROW
        self.duplicates: Ints = owners[whole]
        self.with_repeated_row: Ints = owners[~whole]
        """Each names a forecast once for each row that was dropped from it."""

    def _without_repeats(self, order: Ints, key: Ints, shape: NDArray[np.int8]) -> tuple[Ints, Ints]:
        """Order each forecast's rows by shape and item, and keep one of those that are alike."""
        place = np.zeros(key.size, np.int64)
        if self.has("item"):
            items, ranks = np.unique(self.numbers("item", 0), return_inverse=True)
            place = np.where(
                shape >= RowShape.QUANTILE_ROW, (shape - RowShape.TABLE_LIST) * np.int64(items.size) + ranks, 0
            )
            order = order[
                np.argsort(np.cumsum(starts_of_runs(key[order])) * (_SHAPES_OF_ROWS * items.size) + place[order])
            ]
        opens = starts_of_runs(key[order], place[order])
        again = np.flatnonzero(~opens)
        content = self._rows["content"].to_numpy()
        if (conflicts := order[again[content[order[again]] != content[order[again - 1]]]]).size:
            unused = self._snapshot.unused_columns
            hint = (
                f" If {listed(unused, 6)} tells them apart, add it to `series_id` in `columns`, or filter with `where`."
                if unused
                else ""
            )
            raise self.error(
                "has forecasts that are given twice and disagree", key[conflicts], f"Keep one of each.{hint}"
            )
        return order[opens], order[again]

    def error(self, fault: str, keys: Ints, remedy: str) -> InputError:
        snapshot = self._snapshot
        codec, slots, calendar = snapshot.codec, snapshot.slots, snapshot.rules.calendar
        keys = np.unique(keys)[:_KEYS_SHOWN]
        rows = [
            {
                "model": snapshot.models[model],
                "series_id": snapshot.series["series_id"][series].as_py(),
                "origin": calendar.values(slots.origin[[slot]])[0].as_py() if slots.has_origin[slot] else None,
                "date": calendar.name(int(slots.period[slot])),
            }
            for slot, series, model in zip(
                *(part(keys).tolist() for part in (codec.slot, codec.series, codec.model)), strict=True
            )
        ]
        return InputError(f"{snapshot.label} {fault}:{described(rows)}{remedy}")

    def numbers(self, column: str, empty: float, rows: Ints | None = None) -> Floats:
        if not self.has(column):
            return np.full(len(self._rows) if rows is None else rows.size, empty)
        values: Floats = pc.fill_null(self._rows[column], empty).to_numpy()
        return values if rows is None else values[rows]

    def has(self, column: str) -> bool:
        return column in self._rows.column_names

    def column(self, name: str, forecasts: Ints) -> pa.ChunkedArray:
        return self._rows[name].take(self.head[forecasts])

    def lists(self, column: str, forecasts: Ints) -> tuple[Floats, Ints]:
        """The forecasts' lists, end to end, and the length of each."""
        lists = self.column(column, forecasts).combine_chunks()
        return lists.flatten().to_numpy(zero_copy_only=False), pc.list_value_length(lists).to_numpy().astype(np.int64)

    def list_lengths(self, column: str, forecasts: Ints) -> Ints:
        lengths: Ints = pc.fill_null(pc.list_value_length(self._rows[column]), 0).to_numpy()[self.head[forecasts]]
        return lengths

    def is_given(self, column: str, forecasts: Ints) -> Flags:
        given: Flags = pc.is_valid(self._rows[column]).to_numpy()[self.head[forecasts]]
        return given

    def items(self, forecasts: Ints) -> tuple[Ints, Ints]:
        """The rows of forecasts that span rows, end to end, and how many each has."""
        lengths = self._stop[forecasts] - self._first[forecasts]
        rows = self._order[ranges(self._first[forecasts], lengths)]
        own = self._rows["shape"].to_numpy()[rows] == self.shape[forecasts[0]]
        lengths = np.add.reduceat(own, np.cumsum(lengths) - lengths, dtype=np.int64)
        self.refuse_long(forecasts, lengths)
        return rows[own], lengths

    def refuse_long(self, forecasts: Ints, lengths: NDArray[Any]) -> None:
        if (long := lengths > MAX_ENTRIES).any():
            fault = f"has forecasts with more than the limit of {MAX_ENTRIES:,} entries"
            raise self.error(fault, self.key[forecasts[long]], "Cut off their tails, or send fewer draws.")
