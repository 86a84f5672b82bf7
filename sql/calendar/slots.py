"""The origins and target dates in the forecasts."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Flags, Ints
from .dates import Dates
from .periods import Calendar
from .stamps import stamps_of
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


def _ranked(dates: Dates) -> tuple[Ints, Ints]:
    """The distinct stamps, rising, and the place of each value among them."""
    distinct = pc.unique(dates.values)
    stamps, places = np.unique(stamps_of(distinct, dates.zone), return_inverse=True)
    return stamps, places[pc.index_in(dates.values, distinct).to_numpy()]


def find_slots(
    calendar: Calendar, dates: Dates, origins: Dates, timeline: Timeline, last_over: int
) -> tuple[Slots, Ints]:
    """`dates` and `origins` hold a value for each group of forecasts. Also returns each group's slot."""
    periods, period_of_group = _ranked(dates)
    periods, merged = np.unique(calendar.index(periods), return_inverse=True)
    stamps, origin_of_group = _ranked(origins)
    # One integer sorts faster than three. A group without an origin comes first.
    places = np.where(pc.is_valid(origins.values).to_numpy(), origin_of_group + 1, 0)
    keys, slot_of_group = np.unique(merged[period_of_group] * (stamps.size + 1) + places, return_inverse=True)
    which_period, given = np.divmod(keys, stamps.size + 1)
    period, origin = periods[which_period], np.append(0, stamps)[given]
    has_origin = (given > 0) & (calendar.grain != "single")

    counted_from, seen = calendar.origins(origin)
    distinct, which = np.unique(origin[has_origin], return_inverse=True)
    first_target = np.full(distinct.size, np.iinfo(np.int64).max)
    np.minimum.at(first_target, which, period[has_origin])
    # With no origin, the period before one target may be another, whose sales the models did not see.
    is_one_period = np.unique(period[~has_origin]).size <= 1
    history_end = period - 1 if is_one_period else np.full_like(period, timeline.first - 1)
    history_end[has_origin] = np.minimum(seen[has_origin], first_target[which] - 1)
    reason = timeline.reason_at(period)
    reason[(reason != Reason.NO_ACTUAL) & (period > last_over)] = Reason.UNFINISHED_PERIOD
    horizon = np.where(has_origin, period - counted_from, 0)
    return Slots(period, origin, has_origin, horizon, history_end, reason), slot_of_group
