"""Numbers as readers want them: few digits, and no false precision."""

import math

from ...metrics.catalog import Metric
from ..summary import Summary
from ..summary.records import Measured

UNDEFINED = "–"
_PLAIN_FROM, _PLAIN_BELOW = 1e-6, 1e12
"""Beyond these, a number has too many zeros to count."""
_MILLION_ZEROS = 6
"""Odds longer than one in a million are given as a power of ten."""


def _special(value: float) -> str | None:
    return None if math.isfinite(value) else UNDEFINED if math.isnan(value) else "∞" if value > 0 else "−∞"


def amount(value: float, like: float | None = None, digits: int = 4) -> str:
    """`like` sets the decimals, so that a column lines up."""
    scale = abs(like if like and math.isfinite(like) else value)
    if special := _special(value):
        return special
    if abs(value) >= _PLAIN_BELOW or 0 < scale < _PLAIN_FROM:
        return f"{value:.2e}".replace("-", "−")
    magnitude = math.floor(math.log10(scale)) if scale else 0
    decimals = max(digits - 1 - magnitude - (magnitude < 0 and digits > 3), 0)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def units(value: float) -> str:
    """A count or a quantity sold."""
    return f"{value:,.0f}" if float(value).is_integer() else amount(value, digits=3)


def share(fraction: float, signed: bool = False) -> str:
    """In percent, with one decimal, or two where that would show 0.0 for something."""
    value = 100 * fraction
    decimals = 0 if abs(value) >= 1000 else 2 if 0.005 <= abs(value) < 0.095 else 1
    sign = "+" if signed and abs(value) >= 0.005 else ""
    return _special(value) or f"{value:{sign}z,.{decimals}f}%".replace("-", "−")


def odds(cross_entropy: float) -> str:
    """The probability of one outcome, from its cross-entropy."""
    zeros = cross_entropy / math.log(10)
    if zeros < _MILLION_ZEROS:
        return f"1 in {units(float(f'{10**zeros:.2g}'))}"
    return "1 in 10" + f"{zeros:.0f}".translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def metric_text(metric: Metric, value: float, like: float | None = None) -> str:
    if metric.unit in ("share", "signed_share", "frequency"):
        return share(value, signed=metric.unit == "signed_share")
    return units(value) if metric.unit == "count" else amount(value, like)


def score_text(row: Measured, metric: Metric, like: float | None = None) -> str:
    """With ≈ before an estimate."""
    value = row[metric.name]
    estimated = metric.name in getattr(row, "estimated", ()) and not math.isnan(value)
    return "≈" * estimated + metric_text(metric, value, like)


def shown_metrics(summary: Summary) -> list[Metric]:
    """The leaderboard's columns: those that some model has, or that one lacks for a reason."""
    explained = {name for model in summary.models for name in model.unavailable}
    return [
        metric
        for name, metric in summary.catalog.items()
        if metric.in_leaderboard and (name in explained or any(not math.isnan(row[name]) for row in summary.scores))
    ]
