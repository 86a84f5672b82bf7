"""Forecasts that are certain of one value."""

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import MAX_VALUE, within
from ..kernels.compiled import Floats, flat, kernel, over_rows, pick
from ..kernels.score_matrix import record
from .forecast import Forecast


@kernel
def _score_points(start: int, stop: int, points: Floats, actuals: Floats, stocks: Floats, out: Floats) -> None:
    for row in range(start, stop):
        point, actual = min(pick(points, row), pick(stocks, row)), pick(actuals, row)
        below, at = 1.0 * (point < actual), 1.0 * (point <= actual)
        record(out, row, actual, point, abs(point - actual), np.nan, point, below, at)


class Point(Forecast):
    """All probability on `value`. RPS is the absolute error, and there is no cross-entropy."""

    def __init__(self, value: ArrayLike) -> None:
        self.value = within("value", value, 0, MAX_VALUE)
        self.shape = self.value.shape

    def expected_demand(self) -> Floats:
        return self.value

    def _score(self, actual: Floats, stock: Floats, out: Floats) -> None:
        over_rows(_score_points, out.shape[1], flat(self.value), actual, stock, out)

    def _quantiles(self, levels: Floats) -> tuple[Floats, Floats]:
        values = np.repeat(self.value.reshape(-1, 1), levels.size, axis=1)
        return values, np.ones_like(values)
