"""Poisson and negative-binomial forecasts, with optional extra zeros."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import MAX_VALUE, common_shape, within
from ..kernels.compiled import Flags, Floats, flat, over_rows
from ..kernels.count_scores import score_counts
from .forecast import Forecast

MIN_SIZE = 1e-12


class NegativeBinomial(Forecast):
    """Counts with variance = mean + mean² / size, replaced by 0 with probability `zero_prob`.

    `mean` is that of the count part. Each argument is a scalar or holds one value per forecast.
    """

    def __init__(self, mean: ArrayLike, size: ArrayLike, zero_prob: ArrayLike = 0.0) -> None:
        self.mean = within("mean", mean, 0, MAX_VALUE)
        self.size = within("size", size, MIN_SIZE, math.inf)
        self.zero_prob = within("zero_prob", zero_prob, 0, 1)
        self.shape = common_shape(mean=self.mean.shape, size=self.size.shape, zero_prob=self.zero_prob.shape)

    @staticmethod
    def valid(mean: Floats, size: Floats, zero_prob: Floats) -> Flags:
        """Which sets of parameters the constructor takes."""
        return (mean >= 0) & (mean <= MAX_VALUE) & (size >= MIN_SIZE) & (zero_prob >= 0) & (zero_prob <= 1)

    @staticmethod
    def size_from_variance(mean: Floats, variance: Floats) -> Floats:
        """Infinite where the variance equals the mean up to rounding, and invalid where it is less."""
        excess = variance - mean
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(np.abs(excess) <= 1e-7 * mean, np.inf, mean * mean / excess)

    def expected_demand(self) -> Floats:
        return np.broadcast_to((1 - self.zero_prob) * self.mean, self.shape)

    def _score_with_quantiles(
        self, actual: Floats, stock: Floats, out: Floats, levels: Floats
    ) -> tuple[Floats, Floats]:
        """One walk gives both."""
        rows = max(out.shape[1], math.prod(self.shape) if levels.size else 0)
        values, cdf = np.empty((2, rows, levels.size))
        parameters = flat(self.mean), flat(self.size), flat(self.zero_prob)
        over_rows(score_counts, rows, parameters, (actual, stock), out, levels, (values, cdf), width=2)
        return values, cdf

    def _score(self, actual: Floats, stock: Floats, out: Floats) -> None:
        self._score_with_quantiles(actual, stock, out, flat([]))

    def _quantiles(self, levels: Floats) -> tuple[Floats, Floats]:
        return self._score_with_quantiles(flat(0), flat(math.inf), np.empty((0, 0)), levels)


class Poisson(NegativeBinomial):
    """Counts with variance = mean, replaced by 0 with probability `zero_prob`."""

    def __init__(self, mean: ArrayLike, zero_prob: ArrayLike = 0.0) -> None:
        super().__init__(mean, math.inf, zero_prob)
