"""When data counts as overdue."""

import datetime
import math

from ...reports.summary.data import DateRange
from ...sql.calendar.steps import DAY, step_named

_LONGEST_MONTH, _LONGEST_FISCAL_PERIOD = 31, 35
"""In days."""
_DAYS_TO_LOAD = 7
"""How long after its end a period's actuals may take, so that a weekly load of daily sales is in time."""


def _days_in(period: str) -> float:
    if (step := step_named(period)) is None:
        return _LONGEST_FISCAL_PERIOD
    return step.count * _LONGEST_MONTH if step.unit == "month" else step.seconds / DAY


def overdue_from(window: DateRange, days: float | None = None) -> datetime.date | None:
    """The first day on which data that ends with this window is overdue. None where it never is.

    By default, the newest period and the next have then had time to end and to be loaded.
    """
    if not isinstance(window.last, str):
        return None
    allowed = 2 * _days_in(window.period) + _DAYS_TO_LOAD if days is None else days
    try:
        return datetime.datetime.fromisoformat(window.last).date() + datetime.timedelta(math.floor(allowed) + 1)
    except OverflowError:
        return None
