"""Quantiles of wide zero-inflated negative binomials."""

import math

import numpy as np

from .compiled import Floats, inner, kernel, pick
from .count_math import POISSON_SIZE, log_mass_at_zero, tails
from .count_walk import is_narrow
from .score_matrix import REACHED


@inner
def _first_guess(level: float, mean: float, size: float) -> float:
    """Wilson and Hilferty's gamma quantile, with the skew of a count."""
    z = 4.91 * (level**0.14 - (1 - level) ** 0.14)
    shape = mean / (1 + mean / size)
    root = 1 - 1 / (9 * shape) + z / (3 * math.sqrt(shape))
    return float(np.floor(max(mean * max(root, 0.0) ** 3 - (z * z - 1) / 6 + 0.5, 0.0)))


@inner
def search_quantile(level: float, mean: float, size: float, zero_prob: float) -> tuple[float, float]:
    """A quantile and F there, by Newton's method within a bracket and then single steps."""
    weight = 1 - zero_prob
    target = (level * REACHED - zero_prob) / weight
    if not target > 0:
        return 0.0, zero_prob + weight * math.exp(log_mass_at_zero(mean, size))
    q = mean / (size + mean)
    too_low, enough = -1.0, math.inf
    count = _first_guess(target, mean, size)
    while True:
        cdf, _, log_p, _ = tails(count, mean, size)
        mass = math.exp(log_p)
        jump = (target - cdf) / mass
        if abs(jump) < 100 or enough - too_low <= 2:
            for _ in range(200):
                if cdf < target:
                    mass *= (size + count) * q / (count + 1)
                    cdf += mass
                    count += 1
                elif count > 0 and cdf - mass >= target:
                    cdf -= mass
                    mass *= count / ((size + (count - 1)) * q)
                    count -= 1
                else:
                    return count, zero_prob + weight * cdf
            jump = (target - cdf) / mass
        if cdf < target:
            too_low = count
        else:
            enough = count
        if enough - too_low <= max(1.0, 1e-15 * too_low):
            return enough, zero_prob + weight * tails(enough, mean, size)[0]
        count = np.floor(count + jump + 0.5)
        ceiling = min(enough, 16 * (too_low + 2) + mean)
        if not too_low < count < ceiling:
            count = max(too_low + 1, np.floor(math.sqrt((too_low + 1) * ceiling)))


@inner
def wide_median(mean: float, size: float, zero_prob: float) -> float:
    if size == POISSON_SIZE and zero_prob == 0:
        # F(k) ≥ ½ while the mean is at most the median of Gamma(k + 1), which Choi (1994) expands.
        shifted = mean - 2 / 3 - 8 / (405 * (mean + 1 / 3))
        if abs(shifted - np.rint(shifted)) > 1e-5:
            return float(np.ceil(shifted))
    return search_quantile(0.5, mean, size, zero_prob)[0]


@kernel
def wide_quantiles(
    start: int,
    stop: int,
    means: Floats,
    sizes: Floats,
    zero_probs: Floats,
    levels: Floats,
    values: Floats,
    cdfs: Floats,
) -> None:
    for row in range(start, stop):
        mean, size, zero_prob = pick(means, row), pick(sizes, row), pick(zero_probs, row)
        for column in range(0 if is_narrow(mean, size) else levels.size):
            count, cdf = math.inf, 1.0
            if levels[column] < 1 or zero_prob == 1:
                count, cdf = search_quantile(levels[column], mean, min(size, POISSON_SIZE), zero_prob)
            values[row, column], cdfs[row, column] = count, min(cdf, 1.0)
