"""The probability of an outcome, estimated from draws.

Draws are rounded to counts and binned on a square-root scale, with 0 in a bin of its own. That
histogram is mixed with a negative binomial of the draws' mean and variance, so that the estimate is a
distribution that adds up to 1 and calls no count impossible.
"""

import math

import numpy as np

from .compiled import Floats, inner
from .count_math import log_mass, tails

_BIN_WIDTH_IN_SPREADS = 0.35
_MAX_PRIOR_DRAWS = 20.0
_LUMPY_PRIOR_DRAWS = 200.0


@inner
def _as_count(value: float) -> float:
    return float(max(np.floor(value + 0.5), 0.0))


@inner
def _bin_of(count: float, step: float) -> tuple[float, float]:
    """The first and last count in the bin that holds `count`."""
    if count == 0 or step < 1e-6:
        return count, count
    index = np.ceil(math.sqrt(count) / step)
    first, last = np.floor(((index - 1) * step) ** 2) + 1, np.floor((index * step) ** 2)
    return min(first, count), max(last, count)


@inner
def smoothed_log_probability(
    values: Floats, weights: Floats, atoms: int, draws: float, actual: float, sold_out: bool
) -> float:
    """ln P(actual), or ln P(X ≥ actual) where that is all that a sold-out period shows."""
    if sold_out and actual == 0:
        return 0.0
    base = _as_count(values[0])
    shifted = squares = roots = positive = ones = distinct = 0.0
    previous = -1.0
    for index in range(atoms):
        count, weight = _as_count(values[index]), weights[index]
        shifted += weight * (count - base)
        squares += weight * (count - base) ** 2
        roots += weight * math.sqrt(count)
        positive += weight * (count > 0)
        ones += weight * (count == 1)
        distinct += count != previous
        previous = count
    total = shifted + base * draws
    root_variance = max(total / positive - (roots / positive) ** 2, 0.0) if positive > 0 else 0.0
    first, last = _bin_of(actual, _BIN_WIDTH_IN_SPREADS * math.sqrt(root_variance))
    inside = beyond = 0.0
    for index in range(atoms):
        count = _as_count(values[index])
        inside += weights[index] * (first <= count <= last)
        beyond += weights[index] * (count > last)
    seen = inside / (last - first + 1)

    # Half an extra unit, and a size of at most the units seen, stand for the doubt about the mean.
    mean, size = (total + 0.5) / draws, total + 0.5
    excess = (squares - shifted * shifted / draws) / max(draws - 1, 1.0) - mean
    if excess > 0:
        size = min(size, mean * mean / excess)
    if sold_out:
        seen = seen * (last - actual + 1) + beyond
        log_prior = tails(actual - 1, mean, size)[3]
    else:
        log_prior = log_mass(actual, mean, size)
    prior_draws = min(distinct, _MAX_PRIOR_DRAWS)
    if size < 1 and ones > 0:
        # Demand that thins out from 1 has a long tail, of which the draws show little. Singles beside packs do not fit.
        expected = draws * math.exp(log_mass(1.0, mean, size))
        if ones <= 1.5 * expected + 2 * math.sqrt(expected):
            prior_draws += _LUMPY_PRIOR_DRAWS * ones / positive
    if seen == 0:
        return log_prior + math.log(prior_draws / (draws + prior_draws))
    return math.log((seen + prior_draws * math.exp(log_prior)) / (draws + prior_draws))
