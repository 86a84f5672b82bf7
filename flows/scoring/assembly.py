"""Sorts a chunk's rows into forecasts, drops duplicates, and builds each form's distributions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics import Forecast, NegativeBinomial, Pmf, Point, Quantiles, Samples
from ...metrics.arguments import MAX_VALUE
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...sql.errors import InputError, described, listed
from ...sql.shapes import MAX_ENTRIES, Shape
from ...sql.snapshot.snapshot import Snapshot

FORMS = {
    "poisson": (Shape.POISSON,),
    "negative_binomial": (Shape.NEGATIVE_BINOMIAL,),
    "point": (Shape.POINT,),
    "pmf": (Shape.TABLE_LIST, Shape.TABLE_ROW),
    "samples": (Shape.SAMPLE_LIST, Shape.SAMPLE_ROW),
    "quantiles": (Shape.QUANTILE_LIST, Shape.QUANTILE_ROW),
}
Built = Iterator[tuple[Ints, Forecast]]
"""Distributions, each with the forecasts that it stands for. Forecasts in none of them are invalid."""


def starts_of_runs(*columns: NDArray[Any]) -> Flags:
    """Where any of the columns differs from the row before."""
    opens = np.zeros(columns[0].size, np.bool_)
    opens[:1] = True
    for column in columns:
        opens[1:] |= column[1:] != column[:-1]
    return opens


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, end to end."""
    ends = np.cumsum(lengths)
    return np.asarray(np.arange(ends[-1] if ends.size else 0) + np.repeat(starts - ends + lengths, lengths))


def _by_value(labels: NDArray[Any]) -> Iterator[Ints]:
    order = np.argsort(labels, kind="stable")
    yield from np.split(order, np.flatnonzero(starts_of_runs(labels[order]))[1:]) if labels.size else ()


@dataclass
class Oddities:
    """Forecasts, by index, that are scored but worth a mention. An index may occur more than once."""

    duplicate: Ints
    repeated_row: Ints
    negative_mean: list[Ints]


class Assembly:
    """The forecasts of some snapshot rows, in order of their keys."""

    def __init__(self, rows: pa.Table, snapshot: Snapshot) -> None:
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
        whole = self.shape[owners] < Shape.QUANTILE_ROW
        self.odd = Oddities(owners[whole], owners[~whole], [])

    def _without_repeats(self, order: Ints, key: Ints, shape: NDArray[np.int8]) -> tuple[Ints, Ints]:
        """Order each forecast's rows by shape and item, and keep one of those that are alike."""
        place = np.zeros(key.size, np.int64)
        if self.has("item"):
            items, ranks = np.unique(self._numbers("item", 0), return_inverse=True)
            place = np.where(shape >= Shape.QUANTILE_ROW, (shape - Shape.TABLE_LIST) * np.int64(items.size) + ranks, 0)
            order = order[np.argsort(np.cumsum(starts_of_runs(key[order])) * (4 * items.size) + place[order])]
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
            raise self._error(
                "has forecasts that are given twice and disagree", key[conflicts], f"Keep one of each.{hint}"
            )
        return order[opens], order[again]

    def _error(self, fault: str, keys: Ints, remedy: str) -> InputError:
        snapshot = self._snapshot
        codec, slots, calendar = snapshot.codec, snapshot.slots, snapshot.rules.calendar
        keys = np.unique(keys)[:3]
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

    def _numbers(self, column: str, empty: float, rows: Ints | None = None) -> Floats:
        if not self.has(column):
            return np.full(len(self._rows) if rows is None else rows.size, empty)
        values: Floats = pc.fill_null(self._rows[column], empty).to_numpy()
        return values if rows is None else values[rows]

    def has(self, column: str) -> bool:
        return column in self._rows.column_names

    def column(self, name: str, forecasts: Ints) -> pa.ChunkedArray:
        return self._rows[name].take(self.head[forecasts])

    def _within_limit(self, column: str, values: Floats, forecasts: Ints) -> Flags:
        """Which forecasts hold only finite values. A finite one past the limit stops the run."""
        if not values.size or -MAX_VALUE <= values.min() <= values.max() <= MAX_VALUE:
            return np.ones(len(values), np.bool_)
        size = np.abs(values) if values.ndim == 1 else np.maximum(values.max(axis=1), -values.min(axis=1))
        usable: Flags = size <= MAX_VALUE
        if (large := np.isfinite(size) & ~usable).any():
            fault = f"has a `{column}` above the limit of {MAX_VALUE:g}"
            raise self._error(fault, self.key[forecasts[large]], "Correct those forecasts.")
        return usable

    def _at_least_zero(self, column: str, forecasts: Ints) -> Floats:
        values = self._numbers(column, np.nan, self.head[forecasts])
        values[~self._within_limit(column, values, forecasts)] = np.nan
        negative = values < 0
        self.odd.negative_mean.append(forecasts[negative])
        values[negative] = 0
        return values

    def build(self, wanted: Flags) -> Built:
        builders = {
            (Shape.POISSON, Shape.NEGATIVE_BINOMIAL): self._parametric,
            (Shape.POINT,): self._points,
            (Shape.QUANTILE_LIST,): self._quantile_lists,
            (Shape.QUANTILE_ROW,): self._quantile_rows,
            (Shape.SAMPLE_LIST,): self._sample_lists,
            (Shape.SAMPLE_ROW,): self._sample_rows,
            (Shape.TABLE_LIST,): self._table_lists,
            (Shape.TABLE_ROW,): self._table_rows,
        }
        for shapes, builder in builders.items():
            forecasts = np.flatnonzero(wanted & ((self.shape == shapes[0]) | (self.shape == shapes[-1])))
            if forecasts.size:
                yield from ((rows, built) for rows, built in builder(forecasts) if rows.size)

    def _parametric(self, forecasts: Ints) -> Built:
        head, mean = self.head[forecasts], self._at_least_zero("mean", forecasts)
        size, zero_prob = self._numbers("size", np.inf, head), self._numbers("zero_prob", 0, head)
        if self.has("variance"):
            given = pc.is_valid(self._rows["variance"]).to_numpy()[head] & (size == np.inf)
            variance = self._numbers("variance", np.nan, head)
            size[given] = NegativeBinomial.size_from_variance(mean, variance)[given]
            size[given & (mean == 0) & (variance >= 0)] = np.inf
        valid = NegativeBinomial.valid(mean, size, zero_prob)
        keep = slice(None) if valid.all() else valid
        yield forecasts[keep], NegativeBinomial(mean[keep], size[keep], zero_prob[keep])

    def _points(self, forecasts: Ints) -> Built:
        point = self._at_least_zero("point", forecasts)
        yield forecasts[point >= 0], Point(point[point >= 0])

    def _lists(self, column: str, forecasts: Ints) -> tuple[Floats, Ints]:
        lists = self.column(column, forecasts).combine_chunks()
        return lists.flatten().to_numpy(zero_copy_only=False), pc.list_value_length(lists).to_numpy().astype(np.int64)

    def _items(self, forecasts: Ints) -> tuple[Ints, Ints]:
        """The rows of forecasts that span rows, end to end, and how many each has."""
        lengths = self._stop[forecasts] - self._first[forecasts]
        rows = self._order[spans(self._first[forecasts], lengths)]
        own = self._rows["shape"].to_numpy()[rows] == self.shape[forecasts[0]]
        lengths = np.add.reduceat(own, np.cumsum(lengths) - lengths, dtype=np.int64)
        self._refuse_long(forecasts, lengths)
        return rows[own], lengths

    def _refuse_long(self, forecasts: Ints, lengths: NDArray[Any]) -> None:
        if (long := lengths > MAX_ENTRIES).any():
            fault = f"has forecasts with more than the limit of {MAX_ENTRIES:,} entries"
            raise self._error(fault, self.key[forecasts[long]], "Cut off their tails, or send fewer draws.")

    def _row_matrices(self, rows: Ints, lengths: Ints, labels: NDArray[Any]) -> Iterator[tuple[Ints, Ints]]:
        starts = np.cumsum(lengths) - lengths
        for alike in _by_value(labels):
            yield alike, rows[starts[alike, None] + np.arange(lengths[alike[0]])]

    def _quantiles(self, forecasts: Ints, levels: Floats, values: Floats) -> Built:
        valid = self._within_limit("value", values, forecasts) & np.isin(self._snapshot.rules.levels, levels).all()
        forecasts = forecasts[valid]
        yield (
            forecasts,
            Quantiles(levels, values if valid.all() else values[valid], self._at_least_zero("mean", forecasts)),
        )

    def _quantile_lists(self, forecasts: Ints) -> Built:
        for alike in _by_value(sets := self.column("level_set", forecasts).to_numpy()):
            values = self._lists("quantiles", forecasts[alike])[0].reshape(alike.size, -1)
            yield from self._quantiles(forecasts[alike], np.array(self._snapshot.level_sets[sets[alike[0]]]), values)

    def _quantile_rows(self, forecasts: Ints) -> Built:
        rows, lengths = self._items(forecasts)
        level, value = self._numbers("item", np.nan), self._numbers("value", np.nan)
        scrambled = (np.rint(level[rows] * 1e6).astype(np.uint64) * np.uint64(2) + np.uint64(3)) ** np.uint64(21)
        level_sets = np.add.reduceat(scrambled, np.cumsum(lengths) - lengths)
        for alike, matrix in self._row_matrices(rows, lengths, level_sets):
            yield from self._quantiles(forecasts[alike], level[matrix[0]], value[matrix])

    def _samples(self, forecasts: Ints, draws: Floats) -> Built:
        if draws.size:
            valid = self._within_limit("value", draws, forecasts)
            exact = self._snapshot.rules.samples == "exact"
            yield forecasts[valid], Samples(draws if valid.all() else draws[valid], exact)

    def _sample_lists(self, forecasts: Ints) -> Built:
        lengths = pc.fill_null(pc.list_value_length(self._rows["samples"]), 0).to_numpy()[self.head[forecasts]]
        for alike in _by_value(lengths):
            draws = self._lists("samples", forecasts[alike])[0].reshape(alike.size, lengths[alike[0]])
            yield from self._samples(forecasts[alike], draws)

    def _sample_rows(self, forecasts: Ints) -> Built:
        rows, lengths = self._items(forecasts)
        value = self._numbers("value", np.nan)
        for alike, matrix in self._row_matrices(rows, lengths, lengths):
            yield from self._samples(forecasts[alike], value[matrix])

    def _tables(self, forecasts: Ints, chances: Floats, lengths: Ints, values: Floats | None) -> Built:
        valid = Pmf.valid(chances, np.append(0, np.cumsum(lengths)))
        keep = slice(None) if valid.all() else np.repeat(valid, lengths)
        offsets = np.append(0, np.cumsum(lengths[valid]))
        yield (forecasts[valid], Pmf.from_flat(chances[keep], offsets, None if values is None else values[keep]))

    def _table_lists(self, forecasts: Ints) -> Built:
        yield from self._tables(forecasts, *self._lists("pmf", forecasts), None)

    def _table_rows(self, forecasts: Ints) -> Built:
        rows, lengths = self._items(forecasts)
        low, chances = self._numbers("value", np.nan, rows), self._numbers("probability", np.nan, rows)
        high = self._numbers("value_to", np.nan, rows)
        high = np.where(np.isnan(high), low, high)
        starts = np.cumsum(lengths) - lengths
        follows = np.append(True, low[1:] > high[:-1])
        follows[starts] = True
        sound = self._within_limit("value", high, np.repeat(forecasts, lengths)) & (low >= 0) & (high >= low) & follows
        widths = np.where(sound, high - low + 1, 1).astype(np.int64)
        chances[~sound] = np.nan
        lengths = np.add.reduceat(widths, starts)
        self._refuse_long(forecasts, lengths)
        values = np.repeat(low, widths) + spans(np.zeros_like(widths), widths)
        yield from self._tables(forecasts, np.repeat(chances / widths, widths), lengths, values)
