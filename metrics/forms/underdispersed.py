"""Counts that vary less than Poisson's."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import MAX_VALUE, common_shape, require, within
from ..kernels.compiled import Flags, Floats, flat, over_rows
from ..kernels.narrow_counts import narrow_quantiles, score_narrow
from .forecast import Forecast

MAX_VARIANCE = 1e9
"""The cost of a forecast follows its standard deviation."""


class Underdispersed(Forecast):
    """Counts with a variance below their mean: Poisson's masses times exp(ax + bx²), fitted to both moments.

    Of all distributions with those moments it is the nearest to Poisson, and it calls no count impossible. Whole
    numbers cannot vary less than by the two next to the mean, so a smaller variance is raised to just above that.
    """

    def __init__(self, mean: ArrayLike, variance: ArrayLike) -> None:
        self.mean, self.variance = within("mean", mean, 0, MAX_VALUE), within("variance", variance, 0, MAX_VARIANCE)
        self.shape = common_shape(mean=self.mean.shape, variance=self.variance.shape)
        require("variance", np.broadcast_to(self.variance, self.shape), self.variance < self.mean, "below the mean")

    @staticmethod
    def valid(mean: Floats, variance: Floats) -> Flags:
        return (variance >= 0) & (variance <= MAX_VARIANCE) & (variance < mean)

    def expected_demand(self) -> Floats:
        return np.broadcast_to(self.mean, self.shape)

    def _score(self, actual: Floats, stock: Floats, out: Floats) -> None:
        over_rows(score_narrow, out.shape[1], flat(self.mean), flat(self.variance), actual, stock, out, width=64)

    def _quantiles(self, levels: Floats) -> tuple[Floats, Floats]:
        values, cdf = np.empty((2, math.prod(self.shape), levels.size))
        over_rows(narrow_quantiles, len(values), flat(self.mean), flat(self.variance), levels, values, cdf, width=64)
        return values, cdf
