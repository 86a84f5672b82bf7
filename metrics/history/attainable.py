"""The scores that a perfect forecast can expect, if demand is Poisson."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import MAX_VALUE, within
from ..kernels.compiled import Floats, flat, inner, kernel, over_rows
from ..kernels.count_math import POISSON_SIZE, excess_moment, half_spread, tails
from ..kernels.count_quantiles import wide_median

_WALK_BELOW = 300.0
_MEMO_SLOTS = 8191


@dataclass(frozen=True)
class Attainable:
    """Expected scores at each rate. The relative ones are NaN at rate 0."""

    rate: Floats
    mae: Floats
    mrps: Floats
    cross_entropy: Floats

    @property
    def relative_mae(self) -> Floats:
        return self.mae / np.where(self.rate > 0, self.rate, np.nan)

    @property
    def relative_mrps(self) -> Floats:
        return self.mrps / np.where(self.rate > 0, self.rate, np.nan)


@inner
def _expected_scores(rate: float) -> tuple[float, float, float]:
    if rate >= _WALK_BELOW:
        median = wide_median(rate, POISSON_SIZE, 0.0)
        cdf, above, log_p, _ = tails(median, rate, POISSON_SIZE)
        mae = (median - rate) * (cdf - above) + 2 * excess_moment(median, rate, POISSON_SIZE) * math.exp(log_p)
        correction = (1 / 12 + (1 / 24 + 19 / (360 * rate)) / rate) / rate
        return mae, half_spread(rate, POISSON_SIZE), 0.5 * math.log(2 * math.pi * math.e * rate) - correction
    mass = cdf = math.exp(-rate)
    above = -math.expm1(-rate)
    mae = mrps = count = 0.0
    entropy = rate * mass
    while count < rate or mass > 1e-17 * rate > 0:
        mae += min(cdf, above)
        mrps += cdf * above
        count += 1
        mass *= rate / count
        cdf += mass
        above -= mass
        entropy -= mass * math.log(mass) if mass > 0 else 0.0
    return mae, mrps, entropy


@kernel
def _fill(start: int, stop: int, rates: Floats, out: Floats) -> None:
    # Rates are mostly small counts over a window's length, so few of them differ.
    memo = np.empty((_MEMO_SLOTS, 4))
    for slot in range(_MEMO_SLOTS):
        memo[slot, 3] = -1
    bits = rates.view(np.uint64)
    for row in range(start, stop):
        slot = int(bits[row] % np.uint64(_MEMO_SLOTS))
        if memo[slot, 3] != rates[row]:
            memo[slot, 0], memo[slot, 1], memo[slot, 2] = _expected_scores(rates[row])
            memo[slot, 3] = rates[row]
        out[0, row], out[1, row], out[2, row] = memo[slot, 0], memo[slot, 1], memo[slot, 2]


def best_attainable(rate: ArrayLike) -> Attainable:
    """E|X − median|, ½ E|X − X′| and the entropy of X ~ Poisson(rate)."""
    rates = within("rate", rate, 0, MAX_VALUE)
    out = np.empty((3, rates.size))
    over_rows(_fill, rates.size, flat(rates), out)
    return Attainable(rates, *out.reshape(3, *rates.shape))
