"""When data counts as overdue."""

import datetime
import math

from ..reports.summary.data import DateRange

_PERIOD_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 31}
_DAYS_TO_LOAD = 7
"""How long after its end a period's actuals may take, so that a weekly load of daily sales is in time."""


def overdue_from(window: DateRange, days: float | None = None) -> datetime.date | None:
    """The first day on which data that ends with this window is overdue. None where it never is.

    By default, the newest period and the next have then had time to end and to be loaded.
    """
    if not isinstance(window.last, str):
        return None
    allowed = 2 * _PERIOD_DAYS[window.period] + _DAYS_TO_LOAD if days is None else days
    try:
        return datetime.datetime.fromisoformat(window.last).date() + datetime.timedelta(math.floor(allowed) + 1)
    except OverflowError:
        return None
