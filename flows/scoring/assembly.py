"""Sorts a chunk's rows into forecasts, and drops duplicates."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics.caching import cached_property
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...sql.errors import InputError, described, listed
from ...sql.shapes import MAX_ENTRIES, RowShape
from ...sql.snapshot.snapshot import Snapshot
from .runs import numbers_of_runs, ranges, some_of, starts_of_runs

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


def _unequal(one: pa.Array, other: pa.Array) -> Flags:
    """Null equals null, and NaN equals NaN."""
    if pa.types.is_list(one.type):
        lengths = pc.list_value_length(one), pc.list_value_length(other)
        differ = _unequal(*lengths)
        alike = np.flatnonzero(~differ)
        one, other = one.take(alike), other.take(alike)
        differ[alike[pc.list_parent_indices(one).to_numpy()[_unequal(one.flatten(), other.flatten())]]] = True
        return differ
    differs = pc.and_(pc.not_equal(one, other), pc.or_(pc.equal(one, one), pc.equal(other, other)))
    flags: Flags = pc.coalesce(differs, pc.xor(pc.is_null(one), pc.is_null(other))).to_numpy(zero_copy_only=False)
    return flags


class Assembly:
    """The forecasts of some snapshot rows, in order of their keys."""

    def __init__(self, rows: pa.Table, snapshot: Snapshot) -> None:
        rows = _points_as_means(rows) if snapshot.rules.points_as_means else rows
        self._rows, self._snapshot = rows, snapshot
        key, shape = rows["key"].to_numpy(), rows["shape"].to_numpy()
        order, repeats = np.argsort(key), np.zeros(0, np.int64)
        self.key: Ints = key[order]
        self.head: Ints = order
        """Each forecast's first row."""
        last = order
        if not starts_of_runs(self.key).all():
            order, repeats = self._without_repeats(order, key, shape)
            self._edges = np.append(np.flatnonzero(starts_of_runs(key[order])), order.size)
            self.head, last = order[self._edges[:-1]], order[self._edges[1:] - 1]
            self.key = key[self.head]
        self._order, self.shape = order, shape[last]
        owners = np.searchsorted(self.key, rows["key"].take(repeats).to_numpy())
        whole = self.shape[owners] < RowShape.QUANTILE_ROW
        self.duplicates: Ints = owners[whole]
        self.with_repeated_row: Ints = owners[~whole]
        """Each names a forecast once for each row that was dropped from it."""

    def _without_repeats(self, order: Ints, key: Ints, shape: NDArray[np.int8]) -> tuple[Ints, Ints]:
        """Order each forecast's rows by shape and item, and keep one of those that are alike."""
        place = numbers_of_runs(starts_of_runs(key[order]))
        if self.has("item"):
            items = pc.dictionary_encode(self.numbers("item", 0) + 0.0)
            ranks = np.argsort(np.argsort(items.dictionary.to_numpy()))[items.indices.to_numpy()]
            ranks += (shape - RowShape.TABLE_LIST.value) * np.int64(len(items.dictionary))
            ranks *= shape >= RowShape.QUANTILE_ROW.value
            place = place * (_SHAPES_OF_ROWS * len(items.dictionary)) + ranks[order]
            by_place = np.argsort(place)
            order, place = order[by_place], place[by_place]
        opens = starts_of_runs(place)
        again = np.flatnonzero(~opens)
        if (conflicts := order[again[self._differ(order[again], order[again - 1])]]).size:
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

    def _differ(self, rows: Ints, others: Ints) -> Flags:
        differ = np.zeros(rows.size, np.bool_)
        for column in self._rows.columns if rows.size else ():
            differ |= _unequal(column.take(rows).combine_chunks(), column.take(others).combine_chunks())
        return differ

    @cached_property
    def _edges(self) -> Ints:
        """Where each forecast's rows begin and end in `_order`."""
        return np.arange(self._order.size + 1)

    def heads(self, forecasts: Ints) -> Ints:
        return some_of(self.head, forecasts)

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
        return self._rows[name].take(self.heads(forecasts))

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
        starts = self._edges[forecasts]
        lengths = self._edges[forecasts + 1] - starts
        rows = some_of(self._order, ranges(starts, lengths))
        own = self._rows["shape"].to_numpy()[rows] == self.shape[forecasts[0]]
        lengths = np.add.reduceat(own, np.cumsum(lengths) - lengths, dtype=np.int64)
        self.refuse_long(forecasts, lengths)
        return rows[own], lengths

    def refuse_long(self, forecasts: Ints, lengths: NDArray[Any]) -> None:
        if (long := lengths > MAX_ENTRIES).any():
            fault = f"has forecasts with more than the limit of {MAX_ENTRIES:,} entries"
            raise self.error(fault, self.key[forecasts[long]], "Cut off their tails, or send fewer draws.")
