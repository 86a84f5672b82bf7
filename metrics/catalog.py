"""The one table of reported metrics. It drives the summary, the gates and the glossary."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .kernels.compiled import Floats
from .kernels.sums import PIT_BINS, PIT_SUMS

Sums = Mapping[str, Floats]
Unit = Literal["amount", "share", "signed_share", "frequency", "count"]
INTERVALS = (50, 80, 90, 95)
"""Central intervals, in percent, that are checked as sent when a quantile model gives both ends."""


@dataclass(frozen=True)
class Metric:
    label: str
    unit: Unit
    from_sums: Callable[[Sums], Floats]
    meaning: str = ""
    """The glossary's words. Variants of another metric have none."""


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Undefined, as NaN, where the denominator is zero."""
    return top / np.where(bottom != 0, bottom, np.nan)


def _over(top: str, bottom: str) -> Callable[[Sums], Floats]:
    return lambda sums: ratio(sums[top], sums[bottom])


def _coverage(percent: int) -> Callable[[Sums], Floats]:
    outside = PIT_BINS * (100 - percent) // 200
    return lambda sums: ratio(np.sum([sums[name] for name in PIT_SUMS[outside:-outside]], axis=0), sums["n"])


RANKED = {"mrps": ("rps", "n"), "cross_entropy": ("cross_entropy", "whole_actuals"), "wis": ("wis", "n")}
"""The metrics that can rank models, each as the sum of its losses and the sum that counts them."""

METRICS = {
    "mae": Metric(
        "MAE",
        "amount",
        _over("absolute_error", "n"),
        "Mean absolute error of the forecast's median, in units. It is coarse: below a mean of about "
        "0.69 the median is 0, so it cannot tell a good forecast from one that always says zero.",
    ),
    "relative_mae": Metric(
        "Relative MAE",
        "share",
        _over("absolute_error", "actual"),
        "The sum of absolute errors over the sum of actuals.",
    ),
    "mrps": Metric(
        "MRPS",
        "amount",
        _over(*RANKED["mrps"]),
        "Mean ranked probability score, in units: the absolute error, extended to judge the whole "
        "distribution. A model scores best by stating what it really believes.",
    ),
    "relative_mrps": Metric(
        "Relative MRPS",
        "share",
        _over("rps", "actual"),
        "The sum of ranked probability scores over the sum of actuals. It is high for slow movers by "
        "nature, so compare it within a segment.",
    ),
    "cross_entropy": Metric(
        "Cross-entropy",
        "amount",
        _over(*RANKED["cross_entropy"]),
        "The mean of −ln P(actual), in nats. It punishes surprises, and one impossible outcome makes it infinite.",
    ),
    "impossible": Metric(
        "Impossible",
        "count",
        lambda sums: sums["impossible"],
        "Outcomes that happened although the model gave them a probability of 0.",
    ),
    "bias": Metric(
        "Bias",
        "signed_share",
        lambda sums: ratio(sums["mean"], sums["actual"]) - 1,
        "The sum of forecast means over the sum of actuals, less 1. Above zero, the model forecasts too much.",
    ),
    "wis": Metric(
        "WIS",
        "amount",
        _over(*RANKED["wis"]),
        "Weighted interval score, in units: twice the mean pinball loss over the quantile levels that "
        "the models share.",
    ),
    "coverage_50": Metric("50% coverage", "frequency", _coverage(50)),
    "coverage_80": Metric(
        "80% coverage",
        "frequency",
        _coverage(80),
        "How often the actual fell in the central 80% of the forecast. A count that straddles the edge "
        "is split by its probability, so an honest model gets 80% even on slow movers.",
    ),
    "coverage_90": Metric("90% coverage", "frequency", _coverage(90)),
    **{
        f"interval_coverage_{percent}": Metric(
            f"{percent}% interval as sent", "frequency", _over(f"inside_{percent}", "n")
        )
        for percent in INTERVALS
    },
    "service_level": Metric(
        "Service level reached",
        "frequency",
        _over("covered", "n"),
        "How often ordering the forecast's quantile at the chosen level would have covered demand.",
    ),
    "sure_service_level": Metric("Surely reached", "frequency", _over("covered_in_stock", "n")),
    "expected_service_level": Metric("Service level expected", "frequency", _over("expected_cover", "n")),
    "pinball": Metric(
        "Pinball cost",
        "amount",
        _over("pinball", "n"),
        "The mean cost of that order, where a unit short costs the level and a unit over costs the rest of 1.",
    ),
    "weighted_mrps": Metric("MRPS in money", "amount", _over("weighted_rps", "weighted_n")),
    "weighted_relative_mrps": Metric("Relative MRPS in money", "share", _over("weighted_rps", "weighted_actual")),
    "weighted_bias": Metric(
        "Bias in money", "signed_share", lambda sums: ratio(sums["weighted_mean"], sums["weighted_actual"]) - 1
    ),
    "zero_median_share": Metric("Medians of zero", "frequency", _over("zero_medians", "n")),
}

BEST_ATTAINABLE = {
    "mae": _over("best_mae", "n"),
    "relative_mae": _over("best_mae", "rate"),
    "mrps": _over("best_mrps", "n"),
    "relative_mrps": _over("best_mrps", "rate"),
    "cross_entropy": _over("best_cross_entropy", "n"),
}
