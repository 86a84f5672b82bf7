"""Mass, tails and spread of one negative binomial, at a cost that does not follow its mean.

Poisson is the same code at `POISSON_SIZE`: no formula here subtracts two terms that grow with size.
"""

import math

from .compiled import kernel

POISSON_SIZE = 1e60
_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


@kernel
def _stirling_error(x: float) -> float:
    """ln Γ(x + 1) less Stirling's approximation of it."""
    if x < 15:
        return math.lgamma(x + 1) - (x + 0.5) * math.log(x) + x - _HALF_LOG_TWO_PI
    s = 1 / (x * x)
    return (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / x


@kernel
def _deviance(x: float, expected: float, excess: float) -> float:
    """x ln(x / expected) − excess, where excess = x − expected comes in without cancellation."""
    v = excess / (x + expected)
    if abs(v) >= 0.1:
        ratio = x / expected
        return x * (math.log(ratio) if ratio < 1e300 else math.log(x) - math.log(expected)) - excess
    s = v * v
    tail = 1 / 9 + s * (1 / 11 + s * (1 / 13 + s * (1 / 15 + s / 17)))
    return excess * v + 2 * x * v * s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * tail)))


@kernel
def log_mass_at_zero(mean: float, size: float) -> float:
    ratio = mean / size
    return -mean if ratio < 1e-17 else -size * math.log1p(ratio)


@kernel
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


@kernel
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


@kernel
def excess_moment(count: float, mean: float, size: float) -> float:
    """Σ (mean − k) P(k) over k ≤ count, as a multiple of P(count)."""
    return mean * (1 + count / size)


@kernel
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


@kernel
def half_spread(mean: float, size: float) -> float:
    """½ E|X − X′| = variance × ₂F₁(size + 1, ½; 2; −c), with c = 4 × variance / size."""
    variance = mean * (1 + mean / size)
    c = 4 * variance / size
    if size > 2 and (size + 0.5) * math.log1p(c) > 36:
        # The expansion in 1 / c. For Poisson it is that of the scaled Bessel functions.
        term = total = 1.0
        j = 0.0
        while j < min(size - 1.5, 40.0):
            term *= (j - 0.5) * (j + 0.5) / ((j + 1) * (size - 0.5 - j) * c)
            total += term
            j += 1
            if abs(term) < 1e-15:
                log_gammas = _stirling_error(size - 0.5) - _stirling_error(size)
                log_gammas += size * math.log1p(-0.5 / size) + 0.5
                return math.sqrt(variance / math.pi) * math.exp(log_gammas) * total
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
