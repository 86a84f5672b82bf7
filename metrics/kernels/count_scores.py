"""Scores of zero-inflated negative binomials: a walk over narrow ones, closed forms for wide ones."""

import math

import numpy as np

from .compiled import Floats, inner, kernel, pick
from .count_caps import capped
from .count_math import POISSON_SIZE, excess_moment, half_spread, log_mass_at_zero, tails
from .count_quantiles import wide_median, wide_quantiles
from .count_walk import chance_below, is_narrow, log_chance, walk_narrow_counts
from .score_matrix import CDF_AT, CDF_BELOW, CROSS_ENTROPY, MEDIAN, RPS, record


@inner
def _closed_form(mean: float, size: float, zero_prob: float, actual: float) -> tuple[float, float, float, float]:
    """E|X − y| − ½ E|X − X′| for the count part, mixed with the zeros.

    Returns the median, the RPS, and the mass at and F of the whole part of the actual.
    """
    whole = np.floor(actual)
    cdf, above, log_p, _ = tails(whole, mean, size)
    mass = math.exp(log_p)
    moment = excess_moment(whole, mean, size) * mass
    rps = (actual - mean) * (cdf - above) + 2 * moment - half_spread(mean, size)
    unsold = (actual - mean) * cdf + moment if actual > 0 else 0.0
    weight = 1 - zero_prob
    rps = weight * weight * rps + zero_prob * (zero_prob * actual + 2 * weight * unsold)
    return wide_median(mean, size, zero_prob), rps, weight * mass, zero_prob + weight * cdf


@kernel
def _score_wide(
    start: int, stop: int, means: Floats, sizes: Floats, zero_probs: Floats, actuals: Floats, out: Floats
) -> None:
    for row in range(start, stop):
        mean, size, zero_prob = pick(means, row), pick(sizes, row), pick(zero_probs, row)
        if not is_narrow(mean, size):
            actual, size = pick(actuals, row), min(size, POISSON_SIZE)
            median, rps, mass, at = _closed_form(mean, size, zero_prob, actual)
            log_p = log_chance(mean, size, zero_prob, actual, mass, log_mass_at_zero(mean, size))
            below = chance_below(actual, mass, at)
            record(out, row, actual, median, rps, -log_p, (1 - zero_prob) * mean, below, at)


@kernel
def _cap(
    start: int,
    stop: int,
    means: Floats,
    sizes: Floats,
    zero_probs: Floats,
    actuals: Floats,
    stocks: Floats,
    out: Floats,
) -> None:
    """Turn the scores of demand into those of min(demand, stock)."""
    for row in range(start, stop):
        actual, stock = pick(actuals, row), pick(stocks, row)
        if stock < math.inf:
            mean, size, zero_prob = pick(means, row), min(pick(sizes, row), POISSON_SIZE), pick(zero_probs, row)
            rps, expected = capped(mean, size, zero_prob, actual, stock, out[RPS, row])
            at, log_p = out[CDF_AT, row], -out[CROSS_ENTROPY, row]
            if actual == stock:
                at, log_p = 1.0, 0.0
                if stock > 0:
                    log_p = math.log1p(-zero_prob) + tails(np.ceil(stock) - 1, mean, size)[3]
            record(out, row, actual, min(out[MEDIAN, row], stock), rps, -log_p, expected, out[CDF_BELOW, row], at)


def score_counts(
    start: int,
    stop: int,
    parameters: tuple[Floats, Floats, Floats],
    outcomes: tuple[Floats, Floats],
    scores: Floats,
    levels: Floats,
    quantiles: tuple[Floats, Floats],
) -> None:
    """Scores, quantiles or both. Each kernel is compiled only once some forecast needs it."""
    actuals, stocks = outcomes
    if walk_narrow_counts(start, stop, parameters, actuals, scores, levels, quantiles):
        if scores.size:
            _score_wide(start, stop, *parameters, actuals, scores)
        if levels.size:
            wide_quantiles(start, stop, *parameters, levels, *quantiles)
    if stocks.size > 1 or np.isfinite(stocks).any():
        _cap(start, stop, *parameters, actuals, stocks, scores)
