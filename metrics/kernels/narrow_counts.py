"""Scores of counts that vary less than Poisson's. Each is laid out as a table, one at a time."""

import math

import numpy as np

from .atoms import REACHED_IN_FLOAT32, score_atoms
from .compiled import Floats, inner, kernel, pick
from .count_math import POISSON_SIZE, log_mass
from .score_matrix import record

_REACH = 9.0
"""In standard deviations, and as many units again: beyond it lies less mass than a double can hold beside 1."""
_ABOVE_LEAST = 1e-6
"""The fit runs to infinity at the least variance that whole numbers can have."""
_MAX_STEPS, _SETTLED = 200, 1e-11


@inner
def _fit(mean: float, variance: float) -> tuple[Floats, Floats, float, float, float]:
    """Values and their masses; and a, b and c, with which ln P(k) = ln Poisson(k) + ax + bx² + c for x = k − mean."""
    fraction = mean - np.floor(mean)
    variance = min(max(variance, fraction * (1 - fraction) + _ABOVE_LEAST * min(mean, 1.0) ** 2), mean)
    reach = _REACH * (math.sqrt(variance) + 1)
    values = np.arange(max(np.floor(mean - reach), 0.0), np.ceil(mean + reach) + 1)
    base, masses = np.empty(values.size), np.empty(values.size)
    for index in range(values.size):
        base[index] = log_mass(values[index], mean, POISSON_SIZE)
    a, b, c = 0.0, min(0.5 / mean - 0.5 / max(variance, 0.25), 0.0), 0.0
    for _ in range(_MAX_STEPS):
        top = -math.inf
        for index in range(values.size):
            x = values[index] - mean
            masses[index] = base[index] + x * (a + b * x)
            top = max(top, masses[index])
        m0 = m1 = m2 = m3 = m4 = 0.0
        for index in range(values.size):
            x, mass = values[index] - mean, math.exp(masses[index] - top)
            masses[index] = mass
            m0, m1, m2, m3, m4 = m0 + mass, m1 + mass * x, m2 + mass * x**2, m3 + mass * x**3, m4 + mass * x**4
        m1, m2, m3, m4, c = m1 / m0, m2 / m0, m3 / m0, m4 / m0, -top - math.log(m0)
        masses /= m0
        # Newton's method on the two moments, in steps short enough never to overshoot far.
        xx, xy, yy = m2 - m1 * m1, m3 - m1 * m2, m4 - m2 * m2
        determinant = xx * yy - xy * xy
        if (
            abs(m1) <= _SETTLED * math.sqrt(variance) and abs(m2 - variance) <= _SETTLED * variance
        ) or not determinant > 0:
            break
        step_a = (xy * (m2 - variance) - yy * m1) / determinant
        step_b = (xy * m1 - xx * (m2 - variance)) / determinant
        length = max(abs(step_a), abs(step_b), 1.0)
        a, b = a + step_a / length, b + step_b / length
    return values, masses, a, b, c


@kernel
def score_narrow(
    start: int, stop: int, means: Floats, variances: Floats, actuals: Floats, stocks: Floats, out: Floats
) -> None:
    for row in range(start, stop):
        mean, actual, stock = pick(means, row), pick(actuals, row), pick(stocks, row)
        values, masses, a, b, c = _fit(mean, pick(variances, row))
        median, rps, _, capped_mean, below, at = score_atoms(values, masses, values.size, 1.0, actual, stock)
        x = actual - mean
        log_p = math.log(at) if at > 0 else log_mass(np.floor(actual), mean, POISSON_SIZE) + x * (a + b * x) + c
        expected = mean if stock == math.inf else capped_mean
        record(out, row, actual, median, rps, max(-log_p, 0.0), expected, below, below + at)


@kernel
def narrow_quantiles(
    start: int, stop: int, means: Floats, variances: Floats, levels: Floats, quantiles: Floats, cdfs: Floats
) -> None:
    for row in range(start, stop):
        values, masses, _, _, _ = _fit(pick(means, row), pick(variances, row))
        index, cdf = 0, masses[0]
        for column in range(levels.size):
            while cdf < levels[column] * REACHED_IN_FLOAT32 and index + 1 < values.size:
                index += 1
                cdf += masses[index]
            quantiles[row, column], cdfs[row, column] = values[index], min(cdf, 1.0)
