"""Quantiles of zero-inflated negative binomials."""

import math

import numpy as np

from .compiled import Floats, kernel, pick
from .count_math import POISSON_SIZE, log_mass_at_zero, tails
from .score_matrix import REACHED

_MAX_WALK = 400


@kernel
def is_narrow(mean: float, size: float) -> bool:
    """Whether adding up the masses from 0 is quicker than the closed forms."""
    ratio = mean / size
    room = _MAX_WALK - mean - 12 * ratio
    return room > 0 and room * room > 36 * mean * (1 + ratio)


@kernel
def _first_guess(level: float, mean: float, size: float) -> float:
    """Wilson and Hilferty's gamma quantile, with the skew of a count."""
    z = 4.91 * (level**0.14 - (1 - level) ** 0.14)
    shape = mean / (1 + mean / size)
    root = 1 - 1 / (9 * shape) + z / (3 * math.sqrt(shape))
    return float(np.floor(max(mean * max(root, 0.0) ** 3 - (z * z - 1) / 6 + 0.5, 0.0)))


@kernel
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


@kernel
def wide_median(mean: float, size: float, zero_prob: float) -> float:
    if size == POISSON_SIZE and zero_prob == 0:
        # F(k) ≥ ½ while the mean is at most the median of Gamma(k + 1), which Choi (1994) expands.
        shifted = mean - 2 / 3 - 8 / (405 * (mean + 1 / 3))
        if abs(shifted - np.rint(shifted)) > 1e-5:
            return float(np.ceil(shifted))
    return search_quantile(0.5, mean, size, zero_prob)[0]


@kernel
def count_quantiles(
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
        mean, size, zero_prob = pick(means, row), min(pick(sizes, row), POISSON_SIZE), pick(zero_probs, row)
        narrow = is_narrow(mean, size)
        q = mean / (size + mean)
        mass = (1 - zero_prob) * math.exp(log_mass_at_zero(mean, size))
        count, cdf = 0.0, zero_prob + mass
        for column in range(levels.size):
            level = levels[column]
            if level == 1 and mean > 0 and zero_prob < 1:
                count, cdf = math.inf, 1.0
            elif narrow:
                while cdf < level * REACHED and mass > 0:
                    mass *= (size + count) * q / (count + 1)
                    cdf += mass
                    count += 1
            else:
                count, cdf = search_quantile(level, mean, size, zero_prob)
            values[row, column] = count
            cdfs[row, column] = min(cdf, 1.0)
