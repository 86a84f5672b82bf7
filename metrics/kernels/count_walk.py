"""Scores and quantiles of narrow negative binomials, by adding up their masses from 0.

Forecasts of about the same reach walk side by side, one count at a time. The loop over them has no branch, so the
processor takes several in each instruction.
"""

import math

import numpy as np

from .compiled import Floats, Ints, inner, kernel, pick
from .count_math import POISSON_SIZE, log_mass, log_mass_at_zero
from .score_matrix import REACHED, record

_MAX_WALK = 400
"""Further than this, the closed forms are quicker."""
_MAX_STEPS = 8 * _MAX_WALK
"""The longest tail within that reach is spent well before."""
_BLOCK, _LANES, _STRIDE = 4096, 64, 4
"""Rows that are sorted together, rows that walk together, and steps between two looks at whether all are done."""
_NEGLIGIBLE, _NO_MASS = 1e-13, 1e-18
_SMALLEST_MASS = 1e-290
"""Below it, a mass may have lost digits."""

# The state of the lanes is one array with fixed offsets, so that the compiler sees that its parts do not overlap.
_ACTUAL, _GROWTH, _RATIO, _MASS, _CDF, _ABOVE, _RPS, _MEDIAN, _MASS_AT, _CDF_AT, _LOG_ZERO = range(
    0, 11 * _LANES, _LANES
)


@inner
def reach(mean: float, size: float) -> float:
    """About how many counts a walk takes."""
    ratio = mean / size
    return mean + 12 * ratio + 6 * math.sqrt(mean * (1 + ratio))


@inner
def is_narrow(mean: float, size: float) -> bool:
    return reach(mean, size) < _MAX_WALK


@inner
def log_chance(mean: float, size: float, zero_prob: float, actual: float, mass: float, log_zero: float) -> float:
    """ln P(actual), from the count part's share of it."""
    if actual > 0:
        return math.log(mass) if mass > _SMALLEST_MASS else math.log1p(-zero_prob) + log_mass(actual, mean, size)
    if zero_prob == 0:
        return log_zero
    return math.log(zero_prob + mass) if zero_prob + mass < 0.5 else math.log1p((1 - zero_prob) * math.expm1(log_zero))


@inner
def chance_below(actual: float, mass: float, cdf: float) -> float:
    """P(X < actual), from the mass at and F of its whole part."""
    return cdf if actual != np.floor(actual) else max(cdf - mass, 0.0) if actual > 0 else 0.0


@inner
def _start(lanes: Floats, lane: int, mean: float, size: float, zero_prob: float, actual: float) -> None:
    log_zero = log_mass_at_zero(mean, size)
    if log_zero > -0.01:
        above = -math.expm1(log_zero)
        mass = 1 - above
    else:
        mass = math.exp(log_zero)
        above = 1 - mass
    ratio = mean / (size + mean)
    lanes[_ACTUAL + lane], lanes[_GROWTH + lane], lanes[_RATIO + lane] = actual, size * ratio, ratio
    lanes[_MASS + lane], lanes[_ABOVE + lane] = (1 - zero_prob) * mass, (1 - zero_prob) * above
    lanes[_CDF + lane], lanes[_LOG_ZERO + lane] = zero_prob + (1 - zero_prob) * mass, log_zero
    lanes[_RPS + lane], lanes[_MEDIAN + lane], lanes[_MASS_AT + lane], lanes[_CDF_AT + lane] = 0, 0, 0, 1


@inner
def _step(lanes: Floats, count: float) -> None:
    """Σ F² below the actual and Σ (1 − F)² from it on. Every term is positive, so nothing cancels."""
    inverse = 1 / (count + 1)
    for lane in range(_LANES):
        mass, cdf, above = lanes[_MASS + lane], lanes[_CDF + lane], lanes[_ABOVE + lane]
        ahead = lanes[_ACTUAL + lane] - count
        below = 0.0 if ahead < 0 else 1.0 if ahead > 1 else ahead
        lanes[_RPS + lane] += below * cdf * cdf + (1 - below) * above * above
        lanes[_MEDIAN + lane] += 1.0 if cdf < 0.5 * REACHED else 0.0
        here = (ahead >= 0) & (ahead < 1)
        mass_at, cdf_at = lanes[_MASS_AT + lane], lanes[_CDF_AT + lane]
        lanes[_MASS_AT + lane], lanes[_CDF_AT + lane] = mass if here else mass_at, cdf if here else cdf_at
        mass *= (lanes[_GROWTH + lane] + count * lanes[_RATIO + lane]) * inverse
        lanes[_MASS + lane], lanes[_CDF + lane], lanes[_ABOVE + lane] = mass, cdf + mass, above - mass


@inner
def _walk(lanes: Floats, cdfs: Floats, level: float) -> int:
    """Until every lane has reached the level, and the rest of its tail cannot change its score.

    Returns the number of counts taken. F of each is left in `cdfs`, lane by lane within each count.
    """
    count, unfinished = 0, 1
    while unfinished and count < _MAX_STEPS:
        for _ in range(_STRIDE):
            row = cdfs[count * _LANES :]
            for lane in range(_LANES):
                row[lane] = lanes[_CDF + lane]
            _step(lanes, float(count))
            count += 1
        unfinished = 0
        for lane in range(_LANES):
            mass, above, ratio = lanes[_MASS + lane], lanes[_ABOVE + lane], lanes[_RATIO + lane]
            rps, is_falling = lanes[_RPS + lane], lanes[_GROWTH + lane] + count * ratio < count + 1
            is_settled = (count > lanes[_ACTUAL + lane]) & (above * above <= _NEGLIGIBLE * (1 - ratio) * rps)
            is_spent = is_falling & (mass <= _NO_MASS)
            unfinished += not ((is_settled & (row[lane] >= level)) | is_spent)
    return count


@inner
def _record_lane(
    lanes: Floats, lane: int, steps: int, mean: float, size: float, zero_prob: float, out: Floats, row: int
) -> None:
    actual, mass, at = lanes[_ACTUAL + lane], lanes[_MASS_AT + lane], lanes[_CDF_AT + lane]
    log_p = log_chance(mean, size, zero_prob, actual, mass, lanes[_LOG_ZERO + lane])
    rps, below = lanes[_RPS + lane] + max(actual - steps, 0.0), chance_below(actual, mass, at)
    record(out, row, actual, lanes[_MEDIAN + lane], rps, -log_p, (1 - zero_prob) * mean, below, at)


@inner
def _counts_below(cdfs: Floats, steps: int, level: float, counts: Floats) -> None:
    """For each lane, the first count at which F reaches the level."""
    for lane in range(_LANES):
        counts[lane] = 0
    for count in range(steps - 1):
        row = cdfs[count * _LANES :]
        for lane in range(_LANES):
            counts[lane] += 1.0 if row[lane] < level else 0.0


@inner
def _sort_by_reach(start: int, stop: int, means: Floats, sizes: Floats, order: Ints, scratch: Ints) -> int:
    """Fill `order` with the rows, the wide ones last. Returns the number of narrow ones."""
    places, keys = scratch[: _MAX_WALK + 2], scratch[_MAX_WALK + 2 :]
    for key in range(places.size):
        places[key] = 0
    for row in range(start, stop):
        keys[row - start] = int(min(reach(pick(means, row), pick(sizes, row)), _MAX_WALK))
        places[keys[row - start] + 1] += 1
    for key in range(_MAX_WALK):
        places[key + 1] += places[key]
    narrow: int = places[_MAX_WALK]
    for row in range(start, stop):
        order[places[keys[row - start]]] = row
        places[keys[row - start]] += 1
    return narrow


@kernel
def walk_narrow_counts(
    start: int,
    stop: int,
    parameters: tuple[Floats, Floats, Floats],
    actuals: Floats,
    scores: Floats,
    levels: Floats,
    quantiles: tuple[Floats, Floats],
) -> int:
    """Fill any `scores`, and the quantiles with F there. Returns how many rows were too wide, and passed over."""
    (means, sizes, zero_probs), (values, reached) = parameters, quantiles
    lanes, cdfs, counts = np.empty(_LOG_ZERO + _LANES), np.empty(_MAX_STEPS * _LANES), np.empty(_LANES)
    order, scratch, wide = np.empty(_BLOCK, np.int64), np.empty(_MAX_WALK + 2 + _BLOCK, np.int64), stop - start
    for block in range(start, stop, _BLOCK):
        narrow = _sort_by_reach(block, min(block + _BLOCK, stop), means, sizes, order, scratch)
        wide -= narrow
        for first in range(0, narrow, _LANES):
            rows = order[first : min(first + _LANES, narrow)]
            for lane in range(_LANES):
                row = rows[min(lane, rows.size - 1)]
                size = min(pick(sizes, row), POISSON_SIZE)
                _start(lanes, lane, pick(means, row), size, pick(zero_probs, row), pick(actuals, row))
            steps = _walk(lanes, cdfs, levels[-1] * REACHED if levels.size else 0.0)
            for lane in range(rows.size if scores.size else 0):
                row = rows[lane]
                size = min(pick(sizes, row), POISSON_SIZE)
                _record_lane(lanes, lane, steps, pick(means, row), size, pick(zero_probs, row), scores, row)
            for column in range(levels.size):
                _counts_below(cdfs, steps, levels[column] * REACHED, counts)
                for lane in range(rows.size):
                    row, count = rows[lane], counts[lane]
                    values[row, column], reached[row, column] = count, min(cdfs[int(count) * _LANES + lane], 1.0)
                    if levels[column] == 1 and pick(means, row) > 0 and pick(zero_probs, row) < 1:
                        values[row, column], reached[row, column] = math.inf, 1.0
    return wide
