"""Scores times each series' weight, such as its price. A series without one is left out."""

from functools import partial

import numpy as np

from .bias import excess
from .metric import Metric
from .sums import Sum


def _weighted(column: str) -> Sum:
    return Sum(f"weighted_{column}", (column, "weight"), lambda values, weight: values * np.fmax(weight, 0))


_RPS, _MEAN, _ACTUAL = map(_weighted, ("rps", "mean", "actual"))
_N = Sum("weighted_n", ("weight",), lambda weight: weight >= 0)
_metric = partial(Metric, in_leaderboard=False, in_breakdowns=False)

METRICS = (
    _metric(name="weighted_mrps", label="MRPS in money", sums=(_RPS, _N)),
    _metric(name="weighted_relative_mrps", label="Relative MRPS in money", sums=(_RPS, _ACTUAL), unit="share"),
    _metric(
        name="weighted_bias",
        label="Bias in money",
        sums=(_MEAN, _ACTUAL),
        formula=excess,
        unit="signed_share",
        better="zero",
    ),
)
