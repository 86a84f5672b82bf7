"""Forecasts given as quantiles."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import LEVEL_DECIMALS, MAX_VALUE, common_shape, numbers, one_row_per_forecast, quantile_levels, within
from ..kernels.compiled import Flags, Floats, flat, frozen, inner, kernel, over_rows, pick
from ..kernels.score_matrix import record
from .forecast import RowForecast

_BENDS_FROM = 0.75
"""In a narrower gap between levels, what the line lacks of the mean lies mostly in the tails."""


@inner
def _load_curve(levels: Floats, values: Floats, row: int, curve: Floats) -> None:
    """A rising quantile function at levels 0, *levels, 1. Its ends go on at the outer slopes."""
    count = levels.size
    for column in range(count):
        value, place = values[row, column], column + 1
        while place > 1 and curve[place - 1] > value:
            curve[place] = curve[place - 1]
            place -= 1
        curve[place] = value
    curve[0], curve[count + 1] = curve[1], curve[count]
    if count > 1:
        lowest = curve[1] - (curve[2] - curve[1]) * levels[0] / (levels[1] - levels[0])
        curve[0] = max(lowest, min(curve[1], 0.0))
        curve[count + 1] += (curve[count] - curve[count - 1]) * (1 - levels[-1]) / (levels[-1] - levels[-2])


@inner
def _mean_square(a: float, b: float) -> float:
    """The mean of x² along a line from a to b."""
    return (a * a + a * b + b * b) * (1 / 3)


@inner
def _integrate(knots: Floats, curve: Floats, actual: float, stock: float) -> tuple[float, float]:
    """RPS of min(X, stock) and E(X − stock)⁺, with F linear between the knots."""
    rps = max(min(curve[0], stock) - actual, 0.0) + max(actual - curve[-1], 0.0)
    lost = max(curve[0] - stock, 0.0)
    for index in range(knots.size - 1):
        left, right, low, high = curve[index], curve[index + 1], knots[index], knots[index + 1]
        if right <= actual:
            rps += (right - left) * _mean_square(low, high)
        elif left >= actual and right <= stock:
            rps += (right - left) * _mean_square(1 - low, 1 - high)
        elif right > left:
            slope = (high - low) / (right - left)
            split, end = max(actual, left), min(max(stock, left), right)
            at_split, at_end = low + slope * (split - left), low + slope * (end - left)
            rps += (split - left) * _mean_square(low, at_split)
            rps += (end - split) * _mean_square(1 - at_split, 1 - at_end)
            lost += (right - end) * (1 - 0.5 * (at_end + high))
    return rps, lost


@inner
def _bend(knots: Floats, curve: Floats, gap: int, mean: float, bent_knots: Floats, bent: Floats) -> float:
    """Copy the curve with one more knot after `gap`, so that its mean nears `mean`. Returns its median.

    A straight line from the 10% to the 90% quantile is far too high for a slow mover.
    """
    elsewhere = 0.0
    for index in range(knots.size):
        bent_knots[index + (index > gap)], bent[index + (index > gap)] = knots[index], curve[index]
        if index and index != gap + 1:
            elsewhere += 0.5 * (curve[index - 1] + curve[index]) * (knots[index] - knots[index - 1])
    low, high, width = curve[gap], curve[gap + 1], knots[gap + 1] - knots[gap]
    value = min(max((mean - elsewhere) / width, low), high)
    level = knots[gap] + width * ((high - value) / (high - low) if high > low else 0.5)
    bent_knots[gap + 1], bent[gap + 1] = level, value
    left = gap + (level < 0.5)
    median: float = bent[left] + (bent[left + 1] - bent[left]) * (0.5 - bent_knots[left]) / (
        bent_knots[left + 1] - bent_knots[left]
    )
    return median


@inner
def _cdf_range(knots: Floats, curve: Floats, actual: float) -> tuple[float, float]:
    """Where the levels place the actual. A jump of F at a tie ends half way to the next level."""
    last = knots.size - 2
    smaller = not_larger = 0
    for index in range(1, last + 1):
        smaller += curve[index] < actual
        not_larger += curve[index] <= actual
    if smaller == not_larger:
        return knots[smaller], knots[smaller + 1]
    below = 0.0 if smaller == 0 and actual == 0 else 0.5 * (knots[smaller] + knots[smaller + 1])
    return below, 0.5 * (knots[not_larger] + knots[not_larger + 1])


@kernel
def _score_quantiles(
    start: int,
    stop: int,
    knots: Floats,
    values: Floats,
    medians: Floats,
    means: Floats,
    actuals: Floats,
    stocks: Floats,
    out: Floats,
) -> None:
    curve, levels = np.empty(knots.size), knots[1:-1]
    bent_knots, bent = np.empty(knots.size + 1), np.empty(knots.size + 1)
    gap = int(np.searchsorted(knots, 0.5, side="right")) - 1
    bends = 0 < gap < levels.size and knots[gap] < 0.5 and knots[gap + 1] - knots[gap] > _BENDS_FROM
    for row in range(start, stop):
        actual, stock, mean, median = pick(actuals, row), pick(stocks, row), pick(means, row), medians[row]
        _load_curve(levels, values, row, curve)
        if bends and not math.isnan(mean):
            median = _bend(knots, curve, gap, mean, bent_knots, bent)
            rps, lost = _integrate(bent_knots, bent, actual, stock)
        else:
            rps, lost = _integrate(knots, curve, actual, stock)
        below, at = _cdf_range(knots, curve, actual)
        median = stock if median > stock else median
        mean -= lost
        mean = stock if mean > stock else 0.0 if mean < 0 else mean
        record(out, row, actual, median, rps, np.nan, mean, below, 1.0 if actual == stock else at)


@kernel
def _crossed(values: Floats) -> Flags:
    found = np.zeros(len(values), np.bool_)
    for row in range(len(values)):
        for column in range(1, values.shape[1]):
            found[row] |= values[row, column] < values[row, column - 1]
    return found


class Quantiles(RowForecast):
    """`values` in shape forecasts × levels, scored as sent. A `mean` beside them serves for bias.

    RPS is an estimate, from straight lines between the sorted quantiles. A wide line across the middle
    bends to fit the mean. There is no cross-entropy.
    """

    def __init__(self, levels: ArrayLike, values: ArrayLike, mean: ArrayLike = math.nan) -> None:
        given = np.atleast_1d(np.round(quantile_levels(levels), LEVEL_DECIMALS))
        matrix, self.shape = one_row_per_forecast("values", values)
        if given.shape != matrix.shape[1:]:
            raise ValueError(f"Shapes differ: levels has shape {given.shape}, values {matrix.shape}")
        rising, order = np.unique(given, return_index=True)
        if rising.size < given.size:
            raise ValueError("levels must all differ")
        self.levels = flat(rising)
        self.values = frozen(matrix if np.array_equal(rising, given) else matrix[:, order])
        over_rows(self._check, len(matrix), width=given.size)
        self.mean = numbers("mean", mean)
        self.shape = common_shape(values=self.shape or (1,) * self.mean.ndim, mean=self.mean.shape)

    def _check(self, start: int, stop: int) -> None:
        block = self.values[start:stop]
        if block.size and not -MAX_VALUE <= block.min() <= block.max() <= MAX_VALUE:
            within("values", self.values, -MAX_VALUE, MAX_VALUE)

    @property
    def crossed(self) -> Flags:
        """Which forecasts give a lower value at a higher level."""
        return _crossed(self.values).reshape(self.shape)

    def has(self, levels: ArrayLike) -> bool:
        return bool(np.isin(np.round(numbers("levels", levels), LEVEL_DECIMALS), self.levels).all())

    def wis(self, actual: ArrayLike, levels: ArrayLike | None = None, stock: ArrayLike = math.inf) -> Floats:
        """Twice the mean pinball loss over `levels`, which default to the forecast's own."""
        return super().wis(actual, self.levels if levels is None else levels, stock)

    def expected_demand(self) -> Floats:
        edges = np.concatenate([[0], (self.levels[1:] + self.levels[:-1]) / 2, [1]])
        estimate = np.einsum("ij,j->i", self.values, np.diff(edges)).reshape(self.shape)
        return np.where(np.isnan(self.mean), estimate, self.mean)

    def point(self) -> Floats:
        lacks_mean = np.isnan(self.mean)
        return (
            np.where(lacks_mean, self.score(0).median, self.mean)
            if lacks_mean.any()
            else np.broadcast_to(self.mean, self.shape)
        )

    def _at(self, level: float) -> Floats:
        """As sent, interpolated between two sent levels, or NaN outside them."""
        right = int(np.searchsorted(self.levels, level))
        if right < self.levels.size and self.levels[right] == level:
            return self.values[:, right]
        if right in (0, self.levels.size):
            return np.full(len(self.values), np.nan)
        share: float = (level - self.levels[right - 1]) / (self.levels[right] - self.levels[right - 1])
        return np.asarray(self.values[:, right - 1] * (1 - share) + self.values[:, right] * share)

    def _score(self, actual: Floats, stock: Floats, out: Floats) -> None:
        knots = flat(np.concatenate([[0], self.levels, [1]]))
        given = knots, self.values, flat(self._at(0.5)), flat(self.mean)
        over_rows(_score_quantiles, out.shape[1], *given, actual, stock, out, width=self.levels.size)

    def _quantiles(self, levels: Floats) -> tuple[Floats, Floats]:
        asked = np.round(levels, LEVEL_DECIMALS)
        values = self.values
        if not np.array_equal(asked, self.levels):
            values = np.reshape([self._at(level) for level in asked], (asked.size, len(values))).T
        return values, np.broadcast_to(asked, values.shape)
