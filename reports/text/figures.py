"""Numbers as readers want them: few digits, and no false precision."""

import math
from typing import Any

from ...metrics.catalog import METRICS

Record = dict[str, Any]
UNDEFINED = "–"


def number(value: float | str | None) -> float:
    """A summary's value as a float: null is NaN, and "inf" infinity."""
    return math.nan if value is None else float(value)


def _special(value: float) -> str | None:
    return None if math.isfinite(value) else UNDEFINED if math.isnan(value) else "∞" if value > 0 else "−∞"


def amount(given: float | str | None, like: float | None = None, digits: int = 4) -> str:
    """`like` sets the decimals, so that a column lines up."""
    value = number(given)
    scale = abs(like if like and math.isfinite(like) else value)
    if special := _special(value):
        return special
    if abs(value) >= 1e12 or 0 < scale < 1e-6:
        return f"{value:.2e}".replace("-", "−")
    magnitude = math.floor(math.log10(scale)) if scale else 0
    decimals = max(digits - 1 - magnitude - (magnitude < 0 and digits > 3), 0)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def units(given: float | str | None) -> str:
    """A count or a quantity sold."""
    value = number(given)
    return f"{value:,.0f}" if value.is_integer() else amount(value, digits=3)


def share(given: float | str | None, signed: bool = False) -> str:
    value = 100 * number(given)
    decimals = 0 if abs(value) >= 1000 else 2 if 0.005 <= abs(value) < 0.095 else 1
    sign = "+" if signed and abs(value) >= 0.005 else ""
    return _special(value) or f"{value:{sign}z,.{decimals}f}%".replace("-", "−")


def odds(cross_entropy: float | str | None) -> str:
    """The probability of one outcome, from its cross-entropy."""
    zeros = number(cross_entropy) / math.log(10)
    if zeros < 6:
        return f"1 in {units(float(f'{10**zeros:.2g}'))}"
    return "1 in 10" + f"{zeros:.0f}".translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def metric_text(name: str, value: float | str | None, like: float | None = None) -> str:
    unit = METRICS[name].unit
    if unit in ("share", "signed_share", "frequency"):
        return share(value, signed=unit == "signed_share")
    return units(value) if unit == "count" else amount(value, like)


def score_text(row: Record, name: str, like: float | None = None) -> str:
    """With ≈ before an estimate."""
    estimated = name in row.get("estimated", ()) and row[name] is not None
    return "≈" * estimated + metric_text(name, row[name], like)


def shown_metrics(summary: Record) -> list[str]:
    """The leaderboard's columns."""
    wis = ["wis"] if any(row["wis"] is not None for row in summary["scores"]) else []
    return [*wis, "mae", "mrps", "relative_mrps", "cross_entropy", "bias"]
