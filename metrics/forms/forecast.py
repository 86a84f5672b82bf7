"""What every form of forecast can do."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import MAX_VALUE, Shape, common_shape, quantile_levels, require, within
from ..kernels.compiled import Floats, flat
from ..kernels.score_matrix import SCORE_FIELDS
from .pinball import weighted_interval_score


@dataclass(frozen=True)
class Scores:
    """One value per forecast. NaN marks what a form cannot give."""

    median: Floats
    absolute_error: Floats
    rps: Floats
    cross_entropy: Floats
    mean: Floats
    cdf_below: Floats
    """P(X < actual), which for counts is F(actual − 1)."""
    cdf_at: Floats
    """P(X ≤ actual)."""


def _capped(quantiles: Floats, cdf: Floats, stock: Floats) -> tuple[Floats, Floats]:
    if not np.isfinite(stock).any():
        return quantiles, cdf
    column = stock.reshape(-1, 1)
    return np.minimum(quantiles, column), np.where(quantiles >= column, 1.0, cdf)


class Forecast(ABC):
    """An array of forecast distributions of one form."""

    shape: Shape

    @abstractmethod
    def expected_demand(self) -> Floats:
        """The mean of each forecast, or the best estimate of it that the form allows."""

    def point(self) -> Floats:
        """The one number that stands for each forecast: its mean, or its median where it has no mean."""
        return self.expected_demand()

    @abstractmethod
    def _score(self, actual: Floats, stock: Floats, out: Floats) -> None:
        """`record` each row's scores. `actual` and `stock` hold one value, or one per row."""

    @abstractmethod
    def _quantiles(self, levels: Floats) -> tuple[Floats, Floats]:
        """The quantiles at rising levels and F at each of them, both forecasts × levels."""

    def _score_with_quantiles(
        self, actual: Floats, stock: Floats, out: Floats, levels: Floats
    ) -> tuple[Floats, Floats]:
        self._score(actual, stock, out)
        return self._quantiles(levels)

    def score_with_quantiles(self, actual: Floats, stock: Floats, levels: Floats) -> tuple[Scores, Floats, Floats]:
        """`score` and `quantile_and_cdf` of a list of forecasts at rising levels, in as few passes as can be."""
        sales, limit, shape = self._outcomes(actual, stock)
        out = np.empty((SCORE_FIELDS, *shape))
        values, cdf = self._score_with_quantiles(flat(sales), flat(limit), out, flat(quantile_levels(levels)))
        return Scores(*out), *_capped(values, cdf, limit)

    def score(self, actual: ArrayLike, stock: ArrayLike = math.inf) -> Scores:
        """Score each forecast against its actual.

        RPS is ∫ (F(x) − [actual ≤ x])² dx (Epstein 1969; Gneiting and Raftery 2007), and cross-entropy
        is −ln P(actual). With `stock`, the distribution scored is that of min(demand, stock).
        """
        sales, limit, shape = self._outcomes(actual, stock)
        out = np.empty((SCORE_FIELDS, math.prod(shape)))
        self._score(flat(sales), flat(limit), out)
        return Scores(*out.reshape(SCORE_FIELDS, *shape))

    def quantile(self, levels: ArrayLike) -> Floats:
        """The smallest value with F ≥ level, in shape forecasts × levels."""
        return self.quantile_and_cdf(levels)[0]

    def quantile_and_cdf(self, levels: ArrayLike, stock: ArrayLike = math.inf) -> tuple[Floats, Floats]:
        """Each quantile of min(demand, stock), and F there. For counts, F overshoots the level."""
        asked = quantile_levels(levels)
        rising, place = np.unique(asked, return_inverse=True)
        values, cdf = self._quantiles(flat(rising))
        if not np.array_equal(rising, asked.ravel()):
            values, cdf = values[:, place.ravel()], cdf[:, place.ravel()]
        limit = within("stock", stock, 0, math.inf)
        shape = common_shape(forecast=self.shape, stock=limit.shape)
        values, cdf = _capped(values, cdf, limit)
        return values.reshape(shape + asked.shape), cdf.reshape(shape + asked.shape)

    def wis(self, actual: ArrayLike, levels: ArrayLike, stock: ArrayLike = math.inf) -> Floats:
        """Twice the mean pinball loss over `levels`: the weighted interval score (Bracher et al. 2021)."""
        sales, limit, shape = self._outcomes(actual, stock)
        rising = flat(np.unique(quantile_levels(levels)))
        values = np.broadcast_to(self._quantiles(rising)[0], (math.prod(shape), rising.size))
        return weighted_interval_score(rising, values, flat(sales), flat(limit)).reshape(shape)

    def _outcomes(self, actual: ArrayLike, stock: ArrayLike) -> tuple[Floats, Floats, Shape]:
        sales = within("actual", actual, 0, MAX_VALUE)
        limit = within("stock", stock, 0, math.inf)
        shape = common_shape(forecast=self.shape, actual=sales.shape, stock=limit.shape)
        if limit.ndim or limit < math.inf:
            require("actual", np.broadcast_to(sales, shape), sales <= limit, "at most the stock")
        return sales, limit, shape


class RowForecast(Forecast):
    """A form that takes a row of numbers per forecast. One row is never repeated over many actuals."""

    def _outcomes(self, actual: ArrayLike, stock: ArrayLike) -> tuple[Floats, Floats, Shape]:
        sales, limit, shape = super()._outcomes(actual, stock)
        if math.prod(shape) != math.prod(self.shape):
            raise ValueError(
                f"Shapes differ: one forecast was given, but actual has shape {shape}. "
                "Give a matrix with one row per forecast."
            )
        return sales, limit, shape
