"""Lays a calendar over dates."""

import numpy as np

from ...metrics.kernels.compiled import Ints
from . import fiscal
from .periods import Calendar
from .spec import Label
from .stamps import day_of_month, months_of, step_of
from .steps import DAY, FISCAL, HOUR, step_named

QUARTER_HOUR = HOUR // 4
"""Every time zone's hours begin on one."""
FISCAL_DATES_NEEDED = 3
_LONG_WEEKEND = 4
"""In days."""


def grain_shown(stamps: Ints) -> str | None:
    """The period that these dates show by themselves. None for a single date."""
    step = step_of(stamps)
    if step and step.unit == "day" and fiscal.are_uneven_periods(np.unique(stamps // DAY)):
        return FISCAL
    return step.name if step else None


def _follow_month_ends(days: Ints) -> bool:
    """As last working days do. Whole weeks only drift past the end of a month."""
    before, month, after = (months_of((days + shift) * DAY) for shift in (-_LONG_WEEKEND, 0, _LONG_WEEKEND))
    return bool((np.diff(days) % 7).any() and (after > month).any() and (before == month).all())


def calendar_over(stamps: Ints, grain: str, label: Label | None = None) -> Calendar:
    """The calendar of this grain in which the stamps, distinct and rising, date periods."""
    first, step = int(stamps[0]), step_named(grain)
    if grain == FISCAL:
        days = np.unique(stamps // DAY)
        label = label or ("end" if _follow_month_ends(days) else "start")
        starts = fiscal.without_holes(days) + (label == "end")
        return Calendar(grain, fiscal.first_index(starts), label, starts=tuple(starts.tolist()))
    if step is None:
        return Calendar(grain)
    if step.unit == "minute":
        begins = first // QUARTER_HOUR * QUARTER_HOUR if step.seconds >= HOUR else first
        return Calendar(grain, begins % step.seconds, label or "start")
    if step.unit == "day":
        return Calendar(grain, first // DAY % step.count, label or "start")
    day = day_of_month(stamps)
    label = label or ("end" if day == 0 and step.count > 1 else "start")
    return Calendar(grain, 1 if day is None else day, label, shift=int(months_of(stamps)[0]) % step.count)


def calendar_shown(stamps: Ints, grain: str | None = None, label: Label | None = None) -> Calendar | None:
    """Of the given grain, or else of the one that the dates show. None if they are too few for that."""
    grain = grain or grain_shown(stamps)
    if grain is None or stamps.size < (FISCAL_DATES_NEEDED if grain == FISCAL else 1):
        return None
    return calendar_over(stamps, grain, label)
