"""Builds each form's distributions from a chunk's forecasts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics import Forecast, NegativeBinomial, Pmf, Point, Quantiles, Samples
from ...metrics.arguments import MAX_VALUE
from ...metrics.forms.underdispersed import Underdispersed
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...sql.shapes import RowShape
from ...sql.snapshot.snapshot import Snapshot
from .assembly import Assembly
from .runs import by_value, ranges

Built = Iterator[tuple[Ints, Forecast]]
"""Distributions, each with the forecasts that it stands for. Forecasts in none of them are invalid."""


def _usable(values: Floats) -> Flags:
    """Which forecasts hold only values within the limit. Any other is invalid, and does not stop the rest."""
    if not values.size or -MAX_VALUE <= values.min() <= values.max() <= MAX_VALUE:
        return np.ones(len(values), np.bool_)
    size = np.abs(values) if values.ndim == 1 else np.maximum(values.max(axis=1), -values.min(axis=1))
    usable: Flags = size <= MAX_VALUE
    return usable


class Builder:
    def __init__(self, assembly: Assembly, snapshot: Snapshot) -> None:
        self._assembly, self._snapshot = assembly, snapshot
        self.negative_means: list[tuple[Ints, Floats]] = []
        """The forecasts whose mean or point was read as 0, and what was sent."""

    def has_extra_zeros(self, forecasts: Ints) -> Flags:
        assembly = self._assembly
        if not assembly.has("zero_prob"):
            return np.zeros(forecasts.size, np.bool_)
        return assembly.numbers("zero_prob", 0, assembly.heads(forecasts)) > 0

    def _at_least_zero(self, column: str, forecasts: Ints) -> Floats:
        values = self._assembly.numbers(column, np.nan, self._assembly.heads(forecasts))
        values[~_usable(values)] = np.nan
        negative = values < 0
        self.negative_means.append((forecasts[negative], values[negative]))
        values[negative] = 0
        return values

    def build(self, wanted: Flags) -> Built:
        builders = {
            (RowShape.POISSON, RowShape.NEGATIVE_BINOMIAL): self._parametric,
            (RowShape.POINT,): self._points,
            (RowShape.QUANTILE_LIST,): self._quantile_lists,
            (RowShape.QUANTILE_ROW,): self._quantile_rows,
            (RowShape.SAMPLE_LIST,): self._sample_lists,
            (RowShape.SAMPLE_ROW,): self._sample_rows,
            (RowShape.TABLE_LIST,): self._table_lists,
            (RowShape.TABLE_ROW,): self._table_rows,
        }
        for shapes, builder in builders.items():
            shape = self._assembly.shape
            forecasts = np.flatnonzero(wanted & ((shape == shapes[0].value) | (shape == shapes[-1].value)))
            if forecasts.size:
                yield from ((rows, built) for rows, built in builder(forecasts) if rows.size)

    def _parametric(self, forecasts: Ints) -> Built:
        head, mean = self._assembly.heads(forecasts), self._at_least_zero("mean", forecasts)
        size, zero_prob = self._assembly.numbers("size", np.inf, head), self._assembly.numbers("zero_prob", 0, head)
        if self._assembly.has("variance"):
            given = self._assembly.is_given("variance", forecasts) & (size == np.inf)
            variance = self._assembly.numbers("variance", np.nan, head)
            size[given] = NegativeBinomial.size_from_variance(mean, variance)[given]
            size[given & (mean == 0) & (variance >= 0)] = np.inf
            narrow = given & (size < 0) & (zero_prob == 0) & Underdispersed.valid(mean, variance)
            yield forecasts[narrow], Underdispersed(mean[narrow], variance[narrow])
        valid = NegativeBinomial.valid(mean, size, zero_prob)
        keep = slice(None) if valid.all() else valid
        yield forecasts[keep], NegativeBinomial(mean[keep], size[keep], zero_prob[keep])

    def _points(self, forecasts: Ints) -> Built:
        point = self._at_least_zero("point", forecasts)
        yield forecasts[point >= 0], Point(point[point >= 0])

    def _row_matrices(self, rows: Ints, lengths: Ints, labels: NDArray[Any]) -> Iterator[tuple[Ints, Ints]]:
        starts = np.cumsum(lengths) - lengths
        for alike in by_value(labels):
            yield alike, rows[starts[alike, None] + np.arange(lengths[alike[0]])]

    def _quantiles(self, forecasts: Ints, levels: Floats, values: Floats) -> Built:
        valid = _usable(values) & np.isin(self._snapshot.rules.levels, levels).all()
        forecasts = forecasts[valid]
        yield (
            forecasts,
            Quantiles(levels, values if valid.all() else values[valid], self._at_least_zero("mean", forecasts)),
        )

    def _quantile_lists(self, forecasts: Ints) -> Built:
        for alike in by_value(sets := self._assembly.column("level_set", forecasts).to_numpy()):
            values = self._assembly.lists("quantiles", forecasts[alike])[0].reshape(alike.size, -1)
            yield from self._quantiles(forecasts[alike], np.array(self._snapshot.level_sets[sets[alike[0]]]), values)

    def _quantile_rows(self, forecasts: Ints) -> Built:
        rows, lengths = self._assembly.items(forecasts)
        level, value = self._assembly.numbers("item", np.nan), self._assembly.numbers("value", np.nan)
        coded = pc.dictionary_encode(level[rows])
        # Random marks, added up, tell one set of levels from another.
        marks = np.random.default_rng(0).integers(np.iinfo(np.int64).max, size=len(coded.dictionary))
        level_sets = np.add.reduceat(marks[coded.indices.to_numpy()], np.cumsum(lengths) - lengths)
        for alike, matrix in self._row_matrices(rows, lengths, level_sets):
            yield from self._quantiles(forecasts[alike], level[matrix[0]], value[matrix])

    def _samples(self, forecasts: Ints, draws: Floats) -> Built:
        if draws.size:
            valid = _usable(draws)
            exact = self._snapshot.rules.samples == "exact"
            yield forecasts[valid], Samples(draws if valid.all() else draws[valid], exact)

    def _sample_lists(self, forecasts: Ints) -> Built:
        lengths = self._assembly.list_lengths("samples", forecasts)
        for alike in by_value(lengths):
            draws = self._assembly.lists("samples", forecasts[alike])[0].reshape(alike.size, lengths[alike[0]])
            yield from self._samples(forecasts[alike], draws)

    def _sample_rows(self, forecasts: Ints) -> Built:
        rows, lengths = self._assembly.items(forecasts)
        value = self._assembly.numbers("value", np.nan)
        for alike, matrix in self._row_matrices(rows, lengths, lengths):
            yield from self._samples(forecasts[alike], value[matrix])

    def _tables(self, forecasts: Ints, chances: Floats, lengths: Ints, values: Floats | None) -> Built:
        valid = Pmf.valid(chances, np.append(0, np.cumsum(lengths)))
        keep = slice(None) if valid.all() else np.repeat(valid, lengths)
        offsets = np.append(0, np.cumsum(lengths[valid]))
        yield (forecasts[valid], Pmf.from_flat(chances[keep], offsets, None if values is None else values[keep]))

    def _table_lists(self, forecasts: Ints) -> Built:
        yield from self._tables(forecasts, *self._assembly.lists("pmf", forecasts), None)

    def _table_rows(self, forecasts: Ints) -> Built:
        rows, lengths = self._assembly.items(forecasts)
        low, chances = (
            self._assembly.numbers("value", np.nan, rows),
            self._assembly.numbers("probability", np.nan, rows),
        )
        high = self._assembly.numbers("value_to", np.nan, rows)
        high = np.where(np.isnan(high), low, high)
        starts = np.cumsum(lengths) - lengths
        follows = np.append(True, low[1:] > high[:-1])
        follows[starts] = True
        sound = _usable(high) & (low >= 0) & (high >= low) & follows
        widths = np.where(sound, high - low + 1, 1).astype(np.int64)
        chances[~sound] = np.nan
        lengths = np.add.reduceat(widths, starts)
        self._assembly.refuse_long(forecasts, lengths)
        values = np.repeat(low, widths) + ranges(np.zeros_like(widths), widths)
        yield from self._tables(forecasts, np.repeat(chances / widths, widths), lengths, values)
