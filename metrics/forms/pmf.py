"""Forecasts given as a table of probabilities."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import MAX_VALUE, numbers, one_row_per_forecast, within
from ..kernels.atoms import REACHED_IN_FLOAT32, score_atoms
from ..kernels.compiled import Flags, Floats, Ints, flat, frozen, inner, kernel, over_rows, pick
from ..kernels.score_matrix import record
from .forecast import RowForecast

_ALWAYS_ROUNDING = 1e-3
_NEVER_ROUNDING = 0.02


@inner
def _explained_by_rounding(probabilities: Floats, error: float) -> bool:
    """Whether half a unit in the last decimal of each entry covers the error: 0.33 three times."""
    for decimals in range(2, 7):
        scale, is_rounded = 10.0**decimals, True
        for probability in probabilities:
            is_rounded &= abs(probability * scale - np.rint(probability * scale)) < 1e-2
        if is_rounded:
            return error < min(0.499 * probabilities.size / scale, _NEVER_ROUNDING)
    return False


@kernel
def _valid_totals(start: int, stop: int, probabilities: Floats, offsets: Ints, totals: Floats) -> None:
    for row in range(start, stop):
        table = probabilities[offsets[row] : offsets[row + 1]]
        total, negative = 0.0, False
        for probability in table:
            total += probability
            negative |= probability < 0
        error = abs(total - 1)
        close = error <= _ALWAYS_ROUNDING or (error < _NEVER_ROUNDING and _explained_by_rounding(table, error))
        totals[row] = total if close and not negative else np.nan


def _totals(probabilities: Floats, offsets: Ints) -> Floats:
    """Each table's mass, or NaN where it is not a distribution."""
    totals = np.empty(offsets.size - 1)
    over_rows(_valid_totals, totals.size, flat(probabilities), frozen(offsets), totals, width=8)
    return totals


@kernel
def _score_tables(
    start: int,
    stop: int,
    values: Floats,
    probabilities: Floats,
    offsets: Ints,
    totals: Floats,
    actuals: Floats,
    stocks: Floats,
    out: Floats,
) -> None:
    for row in range(start, stop):
        first, last, total, actual = offsets[row], offsets[row + 1], totals[row], pick(actuals, row)
        support = values[first:] if values.size == probabilities.size else values
        median, rps, _, mean, below, at = score_atoms(
            support, probabilities[first:], last - first, total, actual, pick(stocks, row)
        )
        cross_entropy = max(math.log(total) - math.log(at), 0.0) if at > 0 else math.inf
        record(out, row, actual, median, rps, cross_entropy, mean, below / total, (below + at) / total)


@kernel
def _table_quantiles(
    start: int,
    stop: int,
    values: Floats,
    probabilities: Floats,
    offsets: Ints,
    totals: Floats,
    levels: Floats,
    quantiles: Floats,
    cdfs: Floats,
) -> None:
    for row in range(start, stop):
        index = offsets[row]
        shift = 0 if values.size == probabilities.size else index
        cumulative = probabilities[index]
        for column in range(levels.size):
            while cumulative < levels[column] * REACHED_IN_FLOAT32 * totals[row] and index + 1 < offsets[row + 1]:
                index += 1
                cumulative += probabilities[index]
            quantiles[row, column] = values[index - shift]
            cdfs[row, column] = min(cumulative / totals[row], 1.0)


class Pmf(RowForecast):
    """One table per forecast: the probabilities of 0, 1, 2 …, or a mapping from value to probability.

    Tables may differ in length. Mass that is off 1 by rounding is rescaled.
    """

    def __init__(self, tables: ArrayLike | Sequence[Mapping[float, float]] | Mapping[float, float]) -> None:
        if isinstance(tables, Sequence) and len(tables) and not np.isscalar(tables[0]):
            self._load_each(tables)
        elif isinstance(tables, Mapping):
            self._load_each([tables])
            self.shape = ()
        else:
            matrix, shape = one_row_per_forecast("probabilities", tables)  # type: ignore[arg-type]
            self._load(matrix, np.arange(len(matrix) + 1) * matrix.shape[1], None)
            self.shape = shape

    @classmethod
    def from_flat(cls, probabilities: Floats, offsets: Ints, values: Floats | None = None) -> Self:
        """Tables laid end to end, as in Arrow. `values` rise within a table, and default to 0, 1, 2 …"""
        tables = cls.__new__(cls)
        tables._load(probabilities, offsets, values)
        return tables

    @staticmethod
    def valid(probabilities: Floats, offsets: Ints) -> Flags:
        """Which of the tables, laid end to end, are distributions."""
        return ~np.isnan(_totals(probabilities, offsets))

    def _load_each(self, tables: Sequence[Any]) -> None:
        pairs = [
            np.array(sorted(table.items()) if isinstance(table, Mapping) else list(enumerate(np.ravel(table))))
            for table in tables
        ]
        values, probabilities = numbers("tables", np.concatenate([pair.reshape(-1, 2) for pair in pairs])).T
        self._load(probabilities, np.cumsum([0, *map(len, pairs)]), values)

    def _load(self, probabilities: Floats, offsets: Ints, values: Floats | None) -> None:
        self._probabilities = flat(probabilities)
        self._offsets = frozen(np.ascontiguousarray(offsets, dtype=np.int64))
        lengths = np.diff(self._offsets)
        if offsets[0] != 0 or offsets[-1] != probabilities.size or (lengths < 0).any():
            raise ValueError("offsets must rise from 0 to the number of probabilities")
        if values is not None and values.size != probabilities.size:
            raise ValueError("Shapes differ: give one value for each probability")
        # Tables that count from 0 share one range of values.
        support = np.arange(lengths.max(initial=0)) if values is None else values
        self._values = flat(within("values", support, 0, MAX_VALUE))
        self._totals = _totals(self._probabilities, self._offsets)
        self.shape = self._totals.shape
        if np.isnan(self._totals).any():
            row = int(np.argmax(np.isnan(self._totals)))
            mass = self._probabilities[offsets[row] : offsets[row + 1]].sum()
            raise ValueError(
                f"probabilities must be at least 0 and add up to 1, but table {row} does not (sum {mass:g})"
            )

    def expected_demand(self) -> Floats:
        return self.score(0).mean

    def _tables(self) -> tuple[Floats, Floats, Ints, Floats]:
        return self._values, self._probabilities, self._offsets, self._totals

    def _score(self, actual: Floats, stock: Floats, out: Floats) -> None:
        over_rows(_score_tables, out.shape[1], *self._tables(), actual, stock, out, width=8)

    def _quantiles(self, levels: Floats) -> tuple[Floats, Floats]:
        values, cdf = np.empty((2, self._totals.size, levels.size))
        over_rows(_table_quantiles, len(values), *self._tables(), levels, values, cdf, width=8)
        return values, cdf
