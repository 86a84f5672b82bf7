"""Periods, dates and sales rates in a planner's words."""

from ..summary.records import Date
from .figures import units

_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 730.5, "quarter": 2191.5, "year": 8766}
_RATE_UNITS = ("hour", "day", "week", "month", "year")
_COUNTABLE_FROM = 2
"""Rounding a smaller number of units would change it too much."""


def period_word(period: str) -> str:
    return period if period in _HOURS else "period"


def counted(n: float, noun: str, plural: str | None = None) -> str:
    return f"{units(n)} {noun if n == 1 else plural or noun + 's'}"


def date_text(date: Date) -> str:
    return "" if date is None else f"period {date}" if isinstance(date, int) else date.replace("T", " ")


def rate_text(rate: float, period: str) -> str:
    """In whole units over a stretch that is long enough to have some: 0.693 a day is about 5 a week."""
    if period in _HOURS:
        longer = [period, *(unit for unit in _RATE_UNITS if _HOURS[unit] > _HOURS[period])]
        stretches = {f"{'an' if unit == 'hour' else 'a'} {unit}": _HOURS[unit] / _HOURS[period] for unit in longer}
    else:
        stretches = {"a period": 1, "per 10 periods": 10, "per 100 periods": 100}
    for words, length in stretches.items():
        if (sold := rate * length) >= _COUNTABLE_FROM or float(sold).is_integer():
            return f"{'' if float(sold).is_integer() else 'about '}{units(round(sold))} {words}"
    return f"{sold:.2g} {words}"


def rate_unit(period: str) -> tuple[str, int]:
    """The stretch over which a table gives sales, with its periods: long enough for a slow mover to sell in."""
    return {"hour": ("day", 24), "day": ("week", 7)}.get(period, (period_word(period), 1))


def rate_range(low: float, high: float | None, period: str) -> str:
    if high is None:
        return f"{rate_text(low, period)} or more" if low else "any number"
    if not low:
        return f"up to {rate_text(high, period)}"
    return f"{rate_text(low, period)} to {rate_text(high, period)}"
