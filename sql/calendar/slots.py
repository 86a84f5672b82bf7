"""The origins and target dates in the forecasts."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Flags, Ints
from .inference import Dates
from .periods import Calendar
from .timeline import Reason, Timeline


@dataclass(frozen=True)
class Slots:
    """Each distinct target period and origin, in that order."""

    period: Ints
    origin: Ints
    has_origin: Flags
    horizon: Ints
    history_end: Ints
    """The last period that the segment's rate and the baseline may see."""
    reason: Ints
    """Why the whole period is not scored, if so."""


def find_slots(
    calendar: Calendar, dates: Dates, origins: Dates, timeline: Timeline, last_over: int
) -> tuple[Slots, Ints]:
    """`dates` and `origins` hold a value for each group of forecasts. Also returns each group's slot."""
    periods = calendar.index(dates.stamp_of_each)
    keys = np.stack([periods, pc.is_valid(origins.values).to_numpy(), origins.stamp_of_each])
    order = np.lexsort(keys[::-1])
    opens = np.concatenate([[True], np.diff(keys[:, order]).any(axis=0)])
    slot_of_group = np.empty_like(order)
    slot_of_group[order] = np.cumsum(opens) - 1
    period, given, origin = keys[:, order[opens]]
    has_origin = (given > 0) & (calendar.grain != "single")

    counted_from, seen = calendar.origins(origin)
    distinct, which = np.unique(origin[has_origin], return_inverse=True)
    first_target = np.full(distinct.size, np.iinfo(np.int64).max)
    np.minimum.at(first_target, which, period[has_origin])
    history_end = period - 1
    history_end[has_origin] = np.minimum(seen[has_origin], first_target[which] - 1)
    reason = timeline.reason_at(period)
    reason[(reason != Reason.NO_ACTUAL) & (period > last_over)] = Reason.UNFINISHED_PERIOD
    horizon = np.where(has_origin, period - counted_from, 0)
    return Slots(period, origin, has_origin, horizon, history_end, reason), slot_of_group
