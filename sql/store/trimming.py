"""Applies `keep`."""

import datetime
from collections.abc import Mapping

import numpy as np

from ...metrics.kernels.compiled import Ints
from ..calendar.fitting import calendar_shown
from ..calendar.periods import Calendar
from ..calendar.steps import DAY
from .archive import Archive, KeptTable, Side
from .kept import days_in
from .merging import Merged
from .retention import oldest_day
from .ticks import MICROSECONDS, days_of

_EPOCH = datetime.date(1970, 1, 1)
_USUAL_GAP = 7
"""Weekends and holidays leave this many days between dates."""
_HISTORY_STEP = 32
"""Old actuals go this many days at a time, as every later score rests on them and must then be made again."""


def trimmed(archive: Archive, keep: str, merged: Mapping[Side, Merged], today: datetime.date) -> Archive:
    """Time counts back from the newest date with both a forecast and actuals, so a stalled feed erases nothing."""
    forecasts, actuals = merged["forecasts"], merged["actuals"]
    types = forecasts.table.relation.types
    integers, days = forecasts.table.relation.has_integer_periods, days_in(forecasts.table, forecasts.census)
    sold = days_in(actuals.table, actuals.census)[np.asarray(actuals.census["filled"]) > 0]
    if not forecasts.table.relation.dated or not sold.size:
        return archive
    due = days[days <= (sold.max() if integers else min(sold.max(), (today - _EPOCH).days))]
    if not due.size:
        return archive
    floor = _floor(np.unique(due), keep, integers)

    # The actuals that the oldest forecasts look back on stay with them.
    origins = days_of(forecasts.census.filter(days >= floor)["origin"].drop_null(), types["origin"])
    history = Calendar("integer").window
    if not integers:
        calendar = calendar_shown(np.unique(forecasts.census["date"]) // MICROSECONDS) or Calendar("day")
        # One period more allows for those that are longer than usual.
        history = (calendar.window + 1) * calendar.seconds // DAY
    earliest = (int(origins.min(initial=floor)) - history) // _HISTORY_STEP * _HISTORY_STEP
    tables = [
        _from(table, floor if table.side == "forecasts" else earliest)
        if table.relation.dated and table.relation.has_integer_periods == integers
        else table
        for table in archive.tables
    ]
    return archive.model_copy(update={"tables": tables})


def _floor(due: Ints, keep: str, integers: bool) -> int:
    """Time without data does not count, or one mistyped date would make all the others old."""
    floor, gaps = oldest_day(keep, int(due[-1]), integers), np.diff(due)
    usual = max(_USUAL_GAP, 2 * int(np.median(gaps))) if gaps.size > 1 else _USUAL_GAP
    for end, gap in zip(due[:0:-1].tolist(), gaps[::-1].tolist(), strict=True):
        floor -= max(gap - usual, 0) * (end > floor)
    return floor


def _from(table: KeptTable, floor: int) -> KeptTable:
    days = {key: day for key, day in table.days.items() if key >= floor}
    return table.model_copy(update={"days": days, "floor": floor})
