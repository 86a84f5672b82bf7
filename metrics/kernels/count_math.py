"""Mass, tails and spread of one negative binomial, at a cost that does not follow its mean.

Poisson is the same code at `POISSON_SIZE`: no formula here subtracts two terms that grow with size.
"""

import math

from .compiled import inner

POISSON_SIZE = 1e60
_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)
_NEGLIGIBLE_POWER = 36
"""e to the minus this is lost beside 1."""
_QUICK_SERIES, _NEAR_POLE, _MAX_TERMS = 4.0, 1e-3, 60.0
"""Where the series of `half_spread` settle soon, and lose under three digits."""


@inner
def _stirling_error(x: float) -> float:
    """ln Γ(x + 1) less Stirling's approximation of it."""
    if x < 15:
        return math.lgamma(x + 1) - (x + 0.5) * math.log(x) + x - _HALF_LOG_TWO_PI
    s = 1 / (x * x)
    return (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / x


@inner
def _deviance(x: float, expected: float, excess: float) -> float:
    """x ln(x / expected) − excess, where excess = x − expected comes in without cancellation."""
    v = excess / (x + expected)
    if abs(v) >= 0.1:
        ratio = x / expected
        return x * (math.log(ratio) if ratio < 1e300 else math.log(x) - math.log(expected)) - excess
    s = v * v
    tail = 1 / 9 + s * (1 / 11 + s * (1 / 13 + s * (1 / 15 + s / 17)))
    return excess * v + 2 * x * v * s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * tail)))


@inner
def log_mass_at_zero(mean: float, size: float) -> float:
    ratio = mean / size
    return -mean if ratio < 1e-17 else -size * math.log1p(ratio)


@inner
def log_mass(count: float, mean: float, size: float) -> float:
    """ln P(count), in the saddle-point form of Loader (2000), which keeps its digits in any tail."""
    if count == 0:
        return log_mass_at_zero(mean, size)
    if mean == 0:
        return -math.inf
    scale = (size + count) / (size + mean)
    excess = (count - mean) * (size / (size + mean))
    return (
        _stirling_error(size + count)
        - _stirling_error(size)
        - _stirling_error(count)
        - _deviance(size, size * scale, -excess)
        - _deviance(count, mean * scale, excess)
        - 0.5 * math.log(count * (1 + count / size))
        - _HALF_LOG_TWO_PI
    )


@inner
def _beta_fraction(a: float, b: float, x: float, y: float, gap: float) -> float:
    """I_x(a, b) over x^a y^b / B(a, b), with y = 1 − x and gap = ay − bx (DiDonato and Morris 1992)."""
    older_top, older_bottom = 0.0, 1.0
    top, bottom = 1.0, a * (gap + 1) / (a + 1)
    value = top / bottom
    m = 0.0
    while True:
        m += 1
        inverse = 1 / (a + (2 * m - 1))
        shared = m * (b - m) * x * inverse
        alpha = (a + (m - 1)) * inverse * (a + b + (m - 1)) * x * shared
        beta = m + shared + (a + m) / (a + (2 * m + 1)) * (gap + 1 + m * (1 + y))
        older_top, top = top, beta * top + alpha * older_top
        older_bottom, bottom = bottom, beta * bottom + alpha * older_bottom
        previous, value = value, top / bottom
        if not abs(value - previous) > 4e-15 * value:
            return value
        if abs(bottom) > 1e100:
            older_top, top = older_top * 1e-100, top * 1e-100
            older_bottom, bottom = older_bottom * 1e-100, bottom * 1e-100


@inner
def excess_moment(count: float, mean: float, size: float) -> float:
    """Σ (mean − k) P(k) over k ≤ count, as a multiple of P(count)."""
    return mean * (1 + count / size)


@inner
def tails(count: float, mean: float, size: float) -> tuple[float, float, float, float]:
    """P(X ≤ count), P(X > count), ln P(count) and ln P(X > count), each to full relative precision."""
    log_p = log_mass(count, mean, size)
    if mean == 0:
        return 1.0, 0.0, log_p, -math.inf
    p, q = size / (size + mean), mean / (size + mean)
    front = excess_moment(count, mean, size) * p
    gap = (mean - count - 1) * p
    if gap > p - q:
        lower = math.exp(log_p) * front * _beta_fraction(size, count + 1, p, q, gap)
        return lower, 1 - lower, log_p, math.log1p(-lower)
    log_upper = log_p + math.log(front * _beta_fraction(count + 1, size, q, p, -gap))
    return -math.expm1(log_upper), math.exp(log_upper), log_p, log_upper


@inner
def _hypergeometric(a: float, b: float, c: float, z: float, terms: float) -> float:
    """₂F₁(a, b; c; z) by its series. NaN if that has not settled within so many terms."""
    term = total = 1.0
    j = 0.0
    while j < terms:
        term *= (a + j) * (b + j) * z / ((c + j) * (j + 1))
        total += term
        j += 1
        if abs(term) < 1e-16:
            return total
    return math.nan


@inner
def half_spread(mean: float, size: float) -> float:
    """½ E|X − X′| = variance × ₂F₁(size + 1, ½; 2; −c), with c = 4 × variance / size."""
    variance = mean * (1 + mean / size)
    c = 4 * variance / size
    # About infinity, that is two series in 1 / c (DLMF 15.8.2). For Poisson, the first is that of Bessel's functions.
    needs_both = (size + 0.5) * math.log1p(c) <= _NEGLIGIBLE_POWER
    # At a half-integer size, each has a pole that the other cancels.
    if (c > _QUICK_SERIES and abs(size % 1 - 0.5) > _NEAR_POLE) or (size > 2 and not needs_both):
        terms = _MAX_TERMS if abs(size % 1 - 0.5) > _NEAR_POLE and c > _QUICK_SERIES else min(size - 1.5, _MAX_TERMS)
        # Γ(size + ½) / (√size Γ(size)), which tends to 1.
        log_gammas = _stirling_error(size + 0.5) - _stirling_error(size) + size * math.log1p(0.5 / size) - 0.5
        gammas = math.exp(log_gammas)
        total = math.sqrt(variance) * gammas * _hypergeometric(0.5, -0.5, 0.5 - size, -1 / c, terms)
        if needs_both:
            factor = variance * math.tan(math.pi * size) / (gammas * math.sqrt(size) * (size + 0.5) * c ** (size + 1))
            total -= factor * _hypergeometric(size + 1, size, size + 1.5, -1 / c, terms)
        if total == total:
            return total / math.sqrt(math.pi)
    # Euler's integral at t = u² / (1 + u²). The trapezoid rule in ln u converges geometrically.
    step = 0.2
    growth = math.exp(step)
    curvature = 2 + c * (size + 1)
    u = 3e-3 / math.sqrt(curvature)
    total = u / (growth - 1) - curvature * u**3 / (growth**3 - 1)
    while True:
        cosine = 1 / (1 + u * u)
        term = u * cosine * cosine * math.exp(-(size + 1) * math.log1p(c * u * u * cosine))
        total += term
        if not term > 1e-15 * total:
            return variance * total * step * 4 / math.pi
        u *= growth
