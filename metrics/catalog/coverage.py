"""Calibration: where the actuals fell within the forecasts."""

from functools import partial

import numpy as np

from ..forms.quantiles import Quantiles
from ..kernels.compiled import Flags
from .metric import Metric, ratio
from .sums import Histogram, Measure, N, Sum, Trial

PIT_BINS = 20
INTERVALS = (50, 80, 90, 95)
"""Central intervals, in percent, that are checked as sent when a quantile model gives both ends."""


PIT = Histogram("pit", ("cdf_below", "cdf_at"), lambda below, at: np.stack([below, at]), bins=PIT_BINS)
"""The non-randomised PIT histogram (Czado et al. 2009): a forecast spreads over F(y − 1) to F(y)."""


def _central(percent: int, meaning: str = "") -> Metric:
    outside = PIT_BINS * (100 - percent) // 200
    return Metric(
        name=f"coverage_{percent}",
        label=f"{percent}% coverage",
        sums=(PIT, N),
        formula=lambda bins, n: ratio(bins[outside:-outside].sum(axis=0), n),
        unit="frequency",
        better="nominal",
        meaning=meaning,
        in_leaderboard=False,
        in_breakdowns=False,
    )


def _inside(percent: int, trial: Trial) -> Flags | None:
    ends = [(100 - percent) / 200, (100 + percent) / 200]
    if not (isinstance(trial.forecast, Quantiles) and trial.forecast.has(ends)):
        return None
    low, high = trial.forecast.quantile_and_cdf(ends, trial.stock)[0].T
    inside: Flags = (low <= trial.actual) & (trial.actual <= high)
    return inside


def _as_sent(percent: int) -> Metric:
    return Metric(
        name=f"interval_coverage_{percent}",
        label=f"{percent}% interval as sent",
        sums=(Sum.of(Measure(f"inside_{percent}", partial(_inside, percent))), N),
        unit="frequency",
        better="nominal",
        in_leaderboard=False,
        in_breakdowns=False,
    )


METRICS = (
    _central(50),
    _central(
        80,
        "How often the actual fell in the central 80% of the forecast. A count that straddles the edge "
        "is split by its probability, so an honest model gets 80% even on slow movers.",
    ),
    _central(90),
    *map(_as_sent, INTERVALS),
)
