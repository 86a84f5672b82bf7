"""Forecasts given as draws."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import MAX_VALUE, one_row_per_forecast, within
from ..kernels.atoms import score_atoms
from ..kernels.compiled import Flags, Floats, Ints, frozen, inner, kernel, over_rows, pick
from ..kernels.score_matrix import REACHED, record
from ..kernels.smoothing import smoothed_log_probability
from .forecast import RowForecast

_BLOCK_VALUES = 1 << 17
"""Draws are sorted in blocks that stay in the cache."""


@inner
def _count_whole(draws: Floats, counts: Ints, values: Floats, weights: Floats) -> int:
    """Tally whole draws of a small range into atoms. Returns their number, or 0 to ask for a sort."""
    first = draws[0]
    if not abs(first) < MAX_VALUE - counts.size:
        return 0
    base = int(first) - counts.size // 2
    low, high, fits = counts.size, 0, True
    for index in range(draws.size):
        fits &= (np.floor(draws[index]) == draws[index]) & (abs(draws[index] - first) < counts.size // 2)
    if not fits:
        return 0
    for index in range(draws.size):
        slot = int(draws[index]) - base
        low, high = min(low, slot), max(high, slot)
    for index in range(draws.size):
        counts[np.uint64(int(draws[index]) - base)] += 1
    atoms = 0
    for slot in range(low, high + 1):
        values[atoms], weights[atoms] = slot + base, counts[slot]
        atoms += counts[slot] > 0
        counts[slot] = 0
    return atoms


@kernel
def _score_draws(
    draws: Floats, rows: Ints, in_order: bool, exact: bool, actuals: Floats, stocks: Floats, out: Floats
) -> Flags:
    """Score `draws[i]` as row `rows[i]`. Flags those that must come again, sorted."""
    n = draws.shape[1]
    counts = np.zeros(8 * n + 64, np.int64)
    values, weights = np.empty(n + 1), np.ones(n + 1)
    unsorted = np.zeros(rows.size, np.bool_)
    for index in range(rows.size):
        if in_order:
            atoms = n
            for column in range(n):
                values[column] = draws[index, column]
        else:
            atoms = _count_whole(draws[index], counts, values, weights)
        if atoms == 0:
            unsorted[index] = True
            continue
        row = rows[index]
        actual, stock = pick(actuals, row), pick(stocks, row)
        median, rps, spread, mean, below, at = score_atoms(values, weights, atoms, float(n), actual, stock)
        if exact:
            cross_entropy = math.log(n / at) if at > 0 else math.inf
            record(out, row, actual, median, rps, cross_entropy, mean, below / n, (below + at) / n)
        else:
            fair = max(rps - spread / (n - 1), 0.0) if n > 1 else rps
            log_p = smoothed_log_probability(values, weights, atoms, float(n), actual, actual == stock)
            # The actual's rank among the draws is uniform over n + 1 places, whatever n is.
            record(out, row, actual, median, fair, -log_p, mean, below / (n + 1), (below + at + 1) / (n + 1))
    return unsorted


class Samples(RowForecast):
    """Draws from each forecast's distribution, in shape forecasts × draws.

    RPS is the fair estimator (Ferro 2014) and cross-entropy a smoothed estimate. With `exact`, the
    draws themselves are the distribution.
    """

    def __init__(self, draws: ArrayLike, exact: bool = False) -> None:
        matrix, self.shape = one_row_per_forecast("draws", draws)
        self.draws = frozen(np.ascontiguousarray(matrix))
        self.exact = exact

    def expected_demand(self) -> Floats:
        return np.reshape(self.draws.mean(axis=1), self.shape)

    def _blocks(self, start: int, stop: int) -> list[slice]:
        step = max(1, _BLOCK_VALUES // self.draws.shape[1])
        return [slice(first, min(first + step, stop)) for first in range(start, stop, step)]

    def _sorted(self, rows: slice | Ints) -> Floats:
        # Checking here, on the two ends, saves a pass over every draw: a bad one is never counted.
        ordered = np.sort(self.draws[rows], axis=1)
        if not (np.abs(ordered[:, [0, -1]]) <= MAX_VALUE).all():
            within("draws", self.draws, -MAX_VALUE, MAX_VALUE)
        return frozen(ordered)

    def _score(self, actual: Floats, stock: Floats, out: Floats) -> None:
        def score_slice(start: int, stop: int) -> None:
            for block in self._blocks(start, stop):
                rows = np.arange(block.start, block.stop)
                rest = rows[_score_draws(self.draws[block], rows, False, self.exact, actual, stock, out)]
                if rest.size:
                    _score_draws(self._sorted(rest), rest, True, self.exact, actual, stock, out)

        over_rows(score_slice, len(self.draws), width=self.draws.shape[1])

    def _quantiles(self, levels: Floats) -> tuple[Floats, Floats]:
        count = self.draws.shape[1]
        ranks = np.maximum(np.ceil(levels * REACHED * count).astype(np.int64) - 1, 0)
        values, cdf = np.empty((2, len(self.draws), levels.size))

        def fill_slice(start: int, stop: int) -> None:
            for block in self._blocks(start, stop):
                _read_ranks(self._sorted(block), ranks, values[block], cdf[block])

        over_rows(fill_slice, len(self.draws), width=count)
        return values, cdf


@kernel
def _read_ranks(ordered: Floats, ranks: Ints, values: Floats, cdf: Floats) -> None:
    for row in range(len(ordered)):
        reached = 0
        for column in range(ranks.size):
            values[row, column] = ordered[row, ranks[column]]
            reached = max(reached, ranks[column])
            while reached < ordered.shape[1] and ordered[row, reached] <= values[row, column]:
                reached += 1
            cdf[row, column] = reached / ordered.shape[1]
