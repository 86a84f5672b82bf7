"""How far out in a forecast's tail an outcome lies."""

import numpy as np

from ..kernels.compiled import Floats
from .forecast import Forecast
from .point import Point
from .quantiles import Quantiles

RESOLVED_FROM = 1e-9
"""A smaller chance is lost in the rounding of 1 − F."""


def tail_chance(cdf_below: Floats, cdf_at: Floats) -> Floats:
    """The smaller of P(X ≤ actual) and P(X ≥ actual)."""
    return np.maximum(np.minimum(cdf_at, 1 - cdf_below), 0)


def distance_outside(forecast: Forecast, actual: Floats) -> Floats | None:
    """For the forms that say nothing of their tails: how far the outcome lies outside all that they name.

    It is counted in widths of that range, or in units where the range is under one unit wide.
    """
    if isinstance(forecast, Point):
        return np.abs(actual - forecast.value)
    if not isinstance(forecast, Quantiles):
        return None
    ends = forecast.values[:, 0], forecast.values[:, -1]
    low, high = np.minimum(*ends), np.maximum(*ends)
    distance: Floats = np.maximum(np.maximum(actual - high, low - actual), 0) / np.maximum(high - low, 1)
    return distance
