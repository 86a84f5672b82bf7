"""The matrix of scores × forecasts that every form's kernel fills."""

import numpy as np

from .compiled import Floats, inner

REACHED = 1 - 1e-12
"""F reaches a level at `level * REACHED`, so that rounding cannot break an exact tie."""

MEDIAN, ABSOLUTE_ERROR, RPS, CROSS_ENTROPY, MEAN, CDF_BELOW, CDF_AT = range(7)
SCORE_FIELDS = 7


@inner
def record(
    out: Floats,
    row: int,
    actual: float,
    median: float,
    rps: float,
    cross_entropy: float,
    mean: float,
    below: float,
    at: float,
) -> None:
    """Write one forecast's scores into a matrix of `Scores` fields × rows."""
    out[MEDIAN, row] = median
    out[ABSOLUTE_ERROR, row] = abs(median - actual)
    out[RPS, row] = rps
    out[CROSS_ENTROPY, row] = cross_entropy + 0.0 if actual == np.floor(actual) else np.nan
    out[MEAN, row] = mean
    out[CDF_BELOW, row] = min(below, 1.0)
    out[CDF_AT, row] = min(at, 1.0)
