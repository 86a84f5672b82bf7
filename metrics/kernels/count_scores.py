"""Scores of zero-inflated negative binomials: a walk over narrow ones, closed forms for wide ones."""

import math

import numpy as np

from .compiled import Floats, kernel, pick
from .count_caps import capped
from .count_math import POISSON_SIZE, excess_moment, half_spread, log_mass, log_mass_at_zero, tails
from .count_quantiles import is_narrow, wide_median
from .score_matrix import REACHED, record

CountScore = tuple[float, float, float, float]
"""Median, RPS, and the mass at and F of the whole part of the actual."""


@kernel
def _walk(mean: float, size: float, zero_prob: float, log_zero: float, actual: float) -> CountScore:
    """Σ F² below the actual and Σ (1 − F)² from it on. Every term is positive, so nothing cancels."""
    if log_zero > -0.01:
        above = -math.expm1(log_zero)
        mass = 1 - above
    else:
        mass = math.exp(log_zero)
        above = 1 - mass
    mass *= 1 - zero_prob
    above *= 1 - zero_prob
    cdf = zero_prob + mass
    q = mean / (size + mean)
    whole = np.floor(actual)
    count = median = rps = 0.0
    while count < whole:
        if mass < 1e-18 and count > mean:
            return median, rps + (actual - count), 0.0, 1.0
        rps += cdf * cdf
        median += cdf < 0.5 * REACHED
        mass *= (size + count) * q / (count + 1)
        cdf += mass
        above -= mass
        count += 1
    mass_at, cdf_at = mass, cdf
    rps += (actual - whole) * cdf * cdf + (1 - (actual - whole)) * above * above
    negligible = 1e-13 * (1 - q) * rps
    while above * above > negligible and mass > 0:
        median += above > 1 - 0.5 * REACHED
        mass *= (size + count) * q / (count + 1)
        above -= mass
        count += 1
        rps += above * above
        negligible = 1e-13 * (1 - q) * rps
    return median, rps, mass_at, cdf_at


@kernel
def _closed_form(mean: float, size: float, zero_prob: float, actual: float) -> CountScore:
    """E|X − y| − ½ E|X − X′| for the count part, mixed with the zeros."""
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
def score_counts(
    start: int,
    stop: int,
    means: Floats,
    sizes: Floats,
    zero_probs: Floats,
    actuals: Floats,
    stocks: Floats,
    out: Floats,
) -> None:
    for row in range(start, stop):
        mean, size, zero_prob = pick(means, row), min(pick(sizes, row), POISSON_SIZE), pick(zero_probs, row)
        actual, stock = pick(actuals, row), pick(stocks, row)
        log_zero = log_mass_at_zero(mean, size)
        if is_narrow(mean, size):
            median, rps, mass, at = _walk(mean, size, zero_prob, log_zero, actual)
        else:
            median, rps, mass, at = _closed_form(mean, size, zero_prob, actual)

        below = at
        if actual != np.floor(actual):
            log_p = math.nan
        elif actual > 0:
            below = max(at - mass, 0.0)
            log_p = math.log(mass) if mass > 1e-290 else math.log1p(-zero_prob) + log_mass(actual, mean, size)
        else:
            below, log_p = 0.0, log_zero
            if zero_prob > 0:
                log_p = math.log(at) if at < 0.5 else math.log1p((1 - zero_prob) * math.expm1(log_zero))

        expected = (1 - zero_prob) * mean
        if stock < math.inf:
            rps, expected = capped(mean, size, zero_prob, actual, stock, rps)
            median = min(median, stock)
            if actual == stock:
                at, log_p = 1.0, 0.0
                if stock > 0:
                    log_p = math.log1p(-zero_prob) + tails(np.ceil(stock) - 1, mean, size)[3]
        record(out, row, actual, median, rps, -log_p, expected, below, at)
