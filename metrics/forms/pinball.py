"""The pinball loss, and the weighted interval score that averages it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import common_shape, numbers, quantile_levels
from ..kernels.compiled import Floats, flat, inner, kernel, over_rows, pick


@inner
def _pinball(level: float, value: float, actual: float) -> float:
    shortfall = actual - value
    weight = level - (shortfall < 0)
    # The quantile at level 1 may be infinite, and costs nothing.
    return weight * shortfall if weight != 0 else 0.0


@kernel
def _losses(level: Floats, value: Floats, actual: Floats, out: Floats) -> None:
    for row in range(out.size):
        out[row] = _pinball(pick(level, row), pick(value, row), pick(actual, row))


def pinball_loss(level: ArrayLike, value: ArrayLike, actual: ArrayLike) -> Floats:
    """level × (actual − value) where `value` falls short, otherwise (1 − level) × (value − actual)."""
    levels, values, actuals = quantile_levels(level), numbers("value", value), numbers("actual", actual)
    shape = common_shape(level=levels.shape, value=values.shape, actual=actuals.shape)
    out = np.empty(math.prod(shape))
    _losses(flat(levels), flat(values), flat(actuals), out)
    return out.reshape(shape)


@kernel
def _mean_losses(
    start: int, stop: int, levels: Floats, values: Floats, actual: Floats, stock: Floats, out: Floats
) -> None:
    scale = 2 / levels.size
    for row in range(start, stop):
        sales, limit = pick(actual, row), pick(stock, row)
        total = 0.0
        for column in range(levels.size):
            value = values[row, column]
            total += _pinball(levels[column], limit if value > limit else value, sales)
        out[row] = scale * total


def weighted_interval_score(levels: Floats, values: Floats, actual: Floats, stock: Floats) -> Floats:
    if not levels.size:
        raise ValueError("levels must hold at least one level")
    out = np.empty(len(values))
    over_rows(_mean_losses, len(values), levels, values, actual, stock, out)
    return out
