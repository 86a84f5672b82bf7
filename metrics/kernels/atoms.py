"""Scores of a distribution given as rising values with weights: the core of tables and samples."""

from .compiled import Floats, inner

REACHED_IN_FLOAT32 = 1 - 1e-7
"""A level is reached at `level * REACHED_IN_FLOAT32`, so that probabilities stored as float32 keep their ties."""


@inner
def score_atoms(
    values: Floats, weights: Floats, atoms: int, total: float, actual: float, stock: float
) -> tuple[float, float, float, float, float, float]:
    """Median, RPS, ½ E|X − X′|, mean, and the weights below and at the actual, for min(X, stock).

    Reads the first `atoms` entries, whose weights add up to `total`.
    """
    previous = median = min(values[0], stock)
    rps = max(previous - actual, 0.0)
    spread = mean = below = at = cumulative = 0.0
    half, inverse = 0.5 * REACHED_IN_FLOAT32 * total, 1 / total
    for index in range(atoms):
        value, weight = min(values[index], stock), weights[index]
        cdf = cumulative * inverse
        split = min(max(actual, previous), value)
        rps += (split - previous) * cdf * cdf + (value - split) * (1 - cdf) * (1 - cdf)
        spread += (value - previous) * cdf * (1 - cdf)
        median = value if cumulative < half else median
        mean += value * weight
        below += weight * (value < actual)
        at += weight * (value == actual)
        cumulative += weight
        previous = value
    return median, rps + max(actual - previous, 0.0), spread, mean / total, below, at
