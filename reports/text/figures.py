"""Numbers as readers want them: few digits, and no false precision."""

import math

from ...metrics.catalog import Metric
from ..summary import Summary
from ..summary.records import Measured

UNDEFINED = "–"
_PLAIN_FROM, _PLAIN_BELOW = 1e-6, 1e12
"""Beyond these, a number has too many zeros to count."""
RAREST = 1e-6
"""No model knows its tail well enough for a smaller chance to mean more."""
_WORST_MULTIPLE = 100
"""Beyond it, the other score is next to zero, and the multiple is an accident."""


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


def roughly(value: float) -> str:
    """A forecast in units, without the decimals that nobody would order by."""
    if not math.isfinite(value) or abs(value) >= 10:
        return units(round(value, 0))
    return f"{value:z.1f}".removesuffix(".0").replace("-", "−") if abs(value) >= 0.1 else f"{value:z.1g}"


def share(fraction: float, signed: bool = False) -> str:
    """In percent, with one decimal, or two where that would show 0.0 for something."""
    value = 100 * fraction
    decimals = 0 if abs(value) >= 1000 else 2 if 0.005 <= abs(value) < 0.095 else 1
    sign = "+" if signed and abs(value) >= 0.005 else ""
    return _special(value) or f"{value:{sign}z,.{decimals}f}%".replace("-", "−")


def odds(chance: float) -> str:
    return f"1 in {units(float(f'{1 / chance:.2g}'))}" if chance >= RAREST else "under 1 in a million"


def gain(skill: float) -> str:
    """The share of another's score that is saved. A loss beyond 100% is easier to read as a multiple."""
    if not skill < -1:
        return share(skill, signed=True)
    return f"over {_WORST_MULTIPLE}× worse" if 1 - skill > _WORST_MULTIPLE else f"{amount(1 - skill, digits=2)}× worse"


def metric_text(metric: Metric, value: float, like: float | None = None) -> str:
    if metric.unit in ("share", "signed_share", "frequency"):
        return share(value, signed=metric.unit == "signed_share")
    return units(value) if metric.unit == "count" else amount(value, like)


def score_text(row: Measured, metric: Metric, like: float | None = None) -> str:
    """With ≈ before an estimate."""
    value = row[metric.name]
    estimated = metric.name in getattr(row, "estimated", ()) and not math.isnan(value)
    text = metric_text(metric, value, like)
    return f"≈{text}" if estimated else text


def shown_metrics(summary: Summary) -> list[Metric]:
    """The leaderboard's columns: the one that ranks, and then the others that some model has."""
    ranking = summary.verdicts[0].metric
    return [summary.catalog[ranking]] + [
        metric
        for name, metric in summary.catalog.items()
        if metric.in_leaderboard and name != ranking and any(not math.isnan(row[name]) for row in summary.scores)
    ]
