"""The built-in baseline: a trailing rate, a weekday profile and a fitted negative-binomial spread."""

import math

import numpy as np

from ..kernels.compiled import Floats, inner, total_of

TALLIED = 64
"""Sales up to this many units are fitted from a histogram, larger ones one by one."""
_WEEKDAY_PRIOR_UNITS = 5.0
_MAX_DISPERSION = 100.0


@inner
def _digamma_gap(low: float, high: float) -> tuple[float, float]:
    """Σ 1/x and Σ 1/x² for x from `low` up to `high` − 1, where `low` is large."""
    a, b = 1 / (low - 0.5), 1 / (high - 0.5)
    return math.log(a / b) + (b * b - a * a) / 24, a - b + (b**3 - a**3) / 12


@inner
def _likelihood_slopes(
    size: float, exceeding: Floats, large: Floats, periods: Floats, sales: Floats, means: Floats
) -> tuple[float, float]:
    """The first two derivatives of the history's log-likelihood in `size`."""
    first = second = 0.0
    for count in range(exceeding.size):
        inverse = 1 / (size + count)
        first += exceeding[count] * inverse
        second -= exceeding[count] * inverse * inverse
    for value in large:
        plain, squared = _digamma_gap(size + TALLIED, size + value)
        first += plain
        second -= squared
    # Weekdays seen equally often share one logarithm.
    product, times = 1.0, periods[0]
    for day in range(periods.size):
        if periods[day] != times:
            first -= times * math.log(product)
            product, times = 1.0, periods[day]
        ratio, inverse = means[day] / size, 1 / (size + means[day])
        surplus = periods[day] * means[day] - sales[day]
        product *= 1 + ratio
        first += surplus * inverse
        second += (periods[day] * ratio - surplus * inverse) * inverse
    return first - times * math.log(product), second


@inner
def fit_baseline(values: Floats, periods: Floats, sales: Floats, means: Floats, scratch: Floats) -> float:
    """Fill `means` for each weekday, and return the size that minimises cross-entropy on the history.

    `values` are the window's sales, where zeros may be left out and NaN is unknown. `periods` and
    `sales` hold each weekday's number of known periods and their total; without a profile they have
    one entry. `scratch` has room for TALLIED + 1 + len(values) numbers.
    """
    n, total = total_of(periods), total_of(sales)
    # Half an extra unit keeps every outcome possible.
    rate = (total + 0.5) / n
    explained = level = 0.0
    for day in range(periods.size):
        means[day] = (sales[day] + _WEEKDAY_PRIOR_UNITS) / (periods[day] * rate + _WEEKDAY_PRIOR_UNITS)
        level += periods[day] * means[day]
    for day in range(periods.size):
        means[day] *= rate * n / level
        explained += means[day] * (2 * sales[day] - periods[day] * means[day])

    # The rate is itself uncertain, by as much as a size equal to the units seen.
    low, high = 1 / (total + 0.5), _MAX_DISPERSION
    if total == 0:
        return float(1 / low)
    scratch[: TALLIED + 1] = 0
    squares, top, large = 0.0, 0, 0
    for value in values:
        known = value if value > 0 else 0.0
        count = int(min(known + 0.5, TALLIED))
        squares += known * known
        scratch[np.uint64(count)] += 1
        top = max(top, count)
        if known > TALLIED:
            scratch[TALLIED + 1 + large] = known
            large += 1
    for count in range(top - 1, 0, -1):
        scratch[count] += scratch[count + 1]
    exceeding, beyond = scratch[1 : top + 1], scratch[TALLIED + 1 : TALLIED + 1 + large]

    # Newton's method on the dispersion 1 / size, from its moment estimate.
    floor = low
    dispersion = min(max((squares - explained - total) / (n * rate * rate), low), high)
    for _ in range(40):
        size = 1 / dispersion
        first, second = _likelihood_slopes(size, exceeding, beyond, periods, sales, means)
        if first > 0:
            high = dispersion
        else:
            low = dispersion
        proposal = max(dispersion + first / (size * size * second + 2 * size * first), floor)
        if not (second * size + 2 * first < 0 and low <= proposal <= high):
            proposal = math.sqrt(low * high)
        settled = abs(proposal - dispersion) <= 0.02 * dispersion
        dispersion = proposal
        if settled:
            break
    return float(1 / dispersion)
