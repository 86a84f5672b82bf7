"""Which periods have known actuals."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...metrics.kernels.compiled import Flags, Ints
from ..errors import InputError
from ..shapes import MAX_PERIODS
from .periods import DAY, Calendar
from .quiet_periods import shut, thin

Digests = NDArray[np.uint64]


class Reason(IntEnum):
    """Why a forecast is not scored. The names, in lower case, are those in the summary."""

    SCORED = 0
    NO_ACTUAL = 1
    UNFINISHED_PERIOD = 2
    NO_TRADING = 3
    NOTHING_TO_SELL = 4
    INVALID = 5


@dataclass(frozen=True)
class Timeline:
    """One entry for each period from the oldest actual to the newest."""

    first: int
    reasons: Ints
    digests: Digests
    negatives: Ints
    thin: Ints
    """Days or periods with so few rows that the feed may be incomplete."""

    @property
    def newest(self) -> int:
        return self.first + self.reasons.size - 1

    @property
    def known(self) -> Flags:
        known: Flags = self.reasons == Reason.SCORED
        return known

    def reason_at(self, periods: Ints) -> Ints:
        padded = np.concatenate([[Reason.NO_ACTUAL], self.reasons, [Reason.NO_ACTUAL]])
        return padded[np.clip(periods - self.first + 1, 0, padded.size - 1)]

    def total(self, values: NDArray[np.integer], first: Ints, last: Ints) -> NDArray[np.integer]:
        """The sum of per-period values over each range of periods."""
        running = np.concatenate([np.zeros(1, values.dtype), np.cumsum(values)])
        start, stop = (np.clip(period - self.first, 0, values.size) for period in (first, last + 1))
        return np.asarray(running[np.maximum(stop, start)] - running[start])


def build_timeline(
    calendar: Calendar,
    stamps: Ints,
    filled: Ints,
    digests: Digests,
    negatives: Ints,
    *,
    finer: bool,
    absent_is_zero: bool,
) -> Timeline:
    """From each stamp's number of filled rows, digest and number of negative rows."""
    seen = stamps[filled > 0]
    if not seen.size:
        return Timeline(0, np.zeros(0, np.int64), np.zeros(0, np.uint64), *np.zeros((2, 0), np.int64))
    first, newest = map(int, calendar.index(np.array([seen.min(), seen.max()])))
    if newest - first >= MAX_PERIODS:
        raise InputError(f"The actuals span over {MAX_PERIODS:,} periods. Check them for a mistyped date.")
    periods = np.arange(first, newest + 1)
    places = calendar.index(stamps) - first
    inside = (places >= 0) & (places < periods.size)

    def by_period(values: NDArray[np.integer]) -> NDArray[np.integer]:
        totals = np.zeros(periods.size, values.dtype)
        np.add.at(totals, places[inside], values[inside])
        return totals

    reasons = np.full(periods.size, Reason.SCORED, np.int64)
    spells = np.zeros(0, np.int64)
    if absent_is_zero:
        reasons[shut(by_period(filled).astype(np.int64), calendar.window)] = Reason.NO_TRADING
        spells = _thin_spells(calendar, seen, filled[filled > 0], finer or calendar.grain in ("hour", "day"))
    if finer:
        reasons[calendar.start(periods) < seen.min() // DAY * DAY] = Reason.NO_ACTUAL
        reasons[calendar.start(periods + 1) > (seen.max() // DAY + 1) * DAY] = Reason.UNFINISHED_PERIOD
    # A period counts in a fingerprint by its rows, and by being known even without any.
    marks = (periods.astype(np.uint64) * np.uint64(2) + np.uint64(1)) ** np.uint64(5) * (reasons == 0)
    return Timeline(
        first,
        reasons,
        by_period(digests).astype(np.uint64) + marks,
        by_period(negatives).astype(np.int64),
        np.bincount(np.maximum(spells - first, 0), minlength=periods.size),
    )


def _thin_spells(calendar: Calendar, stamps: Ints, filled: Ints, daily: bool) -> Ints:
    """The period of each day, or of each longer row of actuals, that has far fewer rows than usual."""
    steps = stamps // DAY if daily else calendar.index(stamps)
    rows = np.bincount(steps - steps.min(), filled).astype(np.int64)
    # An empty day within a week or month is not set aside, as an empty period is.
    counts = (rows > 0) | (daily and calendar.grain in ("week", "month"))
    found: Ints = np.flatnonzero(thin(rows, 7 if daily else 1) & counts) + steps.min()
    return calendar.index(found * DAY) if daily else found
