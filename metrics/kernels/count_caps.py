"""RPS and mean of a zero-inflated negative binomial that is capped at the stock.

No closed form is known, so the squares are added up: one by one, or a smooth stretch at a time.
"""

import math

import numpy as np

from .compiled import inner
from .count_math import excess_moment, tails

_NODES = np.polynomial.legendre.leggauss(10)[0]
_SHORTEST_STRETCH = 512
"""Below this, single steps are quicker than the tails at each node."""


@inner
def _gauss_node(guess: float, length: float) -> tuple[float, float]:
    """A node in (−1, 1) and its weight, in Gauss's rule for a mean over `length` evenly spaced points.

    The nodes are the roots of Gram's polynomial, which Newton's method finds from Legendre's.
    """
    node, weight = guess, 0.0
    for _ in range(4):
        older, value, older_slope, slope, norm = 0.0, 1.0, 0.0, 0.0, 1.0
        for degree in range(_NODES.size):
            step = degree * degree * (1 - (degree / length) ** 2) / (4 * degree * degree - 1)
            norm *= step if degree else 1.0
            older_slope, slope = slope, value + node * slope - step * older_slope
            older, value = value, node * value - step * older
        node, weight = node - value / slope, norm / (older * slope)
    return node, weight


@inner
def _stretch_sum(first: float, length: float, mean: float, size: float, zero_prob: float, of_cdf: bool) -> float:
    """Σ F², or else Σ (1 − F)², over `length` counts from `first` on."""
    total = 0.0
    for guess in _NODES:
        node, weight = _gauss_node(guess, length)
        cdf, above, _, _ = tails(first + (length - 1 + node * length) / 2, mean, size)
        total += weight * (zero_prob + (1 - zero_prob) * cdf if of_cdf else (1 - zero_prob) * above) ** 2
    return total * length


@inner
def _smooth_length(count: float, mean: float, size: float) -> float:
    """How many counts on either side one rule can span to 12 digits, from the slope and bend of ln P."""
    if min(count, mean * (1 + mean / size)) < 2 * _SHORTEST_STRETCH:
        return 0.0
    slope = abs((size + count) * mean / ((size + mean) * (count + 1)) - 1)
    bend = abs(1 / (count + 1) - 1 / (size + count))
    return float(np.floor(min(count / 2, 4 / slope, 2 / math.sqrt(bend))))


@inner
def _rps_up_to(mean: float, size: float, zero_prob: float, actual: float, stock: float) -> float:
    """The RPS integral from 0 to the stock, walked downwards until F stops mattering."""
    count = np.ceil(stock) - 1
    cdf, above, log_p, _ = tails(max(count, 0.0), mean, size)
    mass, q, weight = math.exp(log_p), mean / (size + mean), 1 - zero_prob
    negligible = 1e-14 * cdf
    total, steps_due = 0.0, 0.0
    while count >= 0:
        if steps_due <= 0 and cdf > negligible and count + 1 <= stock:
            below = count + 1 <= actual
            room = count if below else count + 1 - np.ceil(actual)
            length = min(_smooth_length(count, mean, size), room)
            steps_due = min(room, _SHORTEST_STRETCH)
            if length >= _SHORTEST_STRETCH:
                total += _stretch_sum(count + 1 - length, length, mean, size, zero_prob, below)
                count -= length
                cdf, above, log_p, _ = tails(count, mean, size)
                mass, steps_due = math.exp(log_p), 0.0
                continue
        low = count if cdf > negligible else 0.0
        high = min(count + 1, stock)
        split = min(max(actual, low), high)
        total += (split - low) * (zero_prob + weight * cdf) ** 2 + (high - split) * (weight * above) ** 2
        cdf -= mass
        above += mass
        mass *= count / ((size + (count - 1)) * q)
        count = low - 1
        steps_due -= 1
    return total


@inner
def _rps_beyond(mean: float, size: float, stock: float, above: float, mass: float) -> float:
    """∫ (1 − F)² from the stock on, for the count part, given 1 − F and the mass at the stock's whole part."""
    count, q = np.floor(stock), mean / (size + mean)
    total = (count + 1 - stock) * above * above
    negligible = 1e-8 * above
    while above > negligible and mass > 0:
        length = _smooth_length(count, mean, size)
        if length >= _SHORTEST_STRETCH:
            total += _stretch_sum(count + 1, length, mean, size, 0.0, False)
            count += length
            _, above, log_p, _ = tails(count, mean, size)
            mass = math.exp(log_p)
            continue
        last = count + _SHORTEST_STRETCH
        while count < last and above > negligible:
            mass *= (size + count) * q / (count + 1)
            above -= mass
            count += 1
            total += above * above
    return float(total)


@inner
def capped(mean: float, size: float, zero_prob: float, actual: float, stock: float, rps: float) -> tuple[float, float]:
    """RPS and mean of min(X, stock), from the RPS of X."""
    weight, whole = 1 - zero_prob, np.floor(stock)
    _, above, log_p, _ = tails(whole, mean, size)
    mass = math.exp(log_p)
    lost = (mean - stock) * above + excess_moment(whole, mean, size) * mass
    # The shorter of the two walks: a small size has a very long tail.
    if stock <= mean * (1 + 5 / size):
        rps = _rps_up_to(mean, size, zero_prob, actual, stock)
    elif above > 1e-12 * min(mean, 1.0):
        rps -= weight * weight * _rps_beyond(mean, size, stock, above, mass)
    return max(rps, 0.0), weight * max(mean - lost, 0.0)
