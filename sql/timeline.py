"""Which periods have known actuals."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..metrics.compiled import Flags, Ints
from .errors import InputError
from .periods import DAY, Calendar
from .shapes import MAX_PERIODS

SURE_VOLUME = 14
"""With this many rows in a usual period, none at all is a chance of one in a million."""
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
        return Timeline(0, np.zeros(0, np.int64), np.zeros(0, np.uint64), np.zeros(0, np.int64))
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
    if absent_is_zero:
        reasons[_shut(by_period(filled), calendar.window)] = Reason.NO_TRADING
    if finer:
        reasons[calendar.start(periods) < seen.min() // DAY * DAY] = Reason.NO_ACTUAL
        reasons[calendar.start(periods + 1) > (seen.max() // DAY + 1) * DAY] = Reason.UNFINISHED_PERIOD
    # A period counts in a fingerprint by its rows, and by being known even without any.
    marks = (periods.astype(np.uint64) * np.uint64(2) + np.uint64(1)) ** np.uint64(5) * (reasons == 0)
    return Timeline(first, reasons, by_period(digests).astype(np.uint64) + marks, by_period(negatives).astype(np.int64))


def _shut(rows: NDArray[np.integer], window: int) -> Flags:
    """Empty periods where the open periods before them rule out chance. Nothing later is looked at."""
    shut = np.zeros(rows.size, np.bool_)
    running = np.concatenate([[0], np.cumsum(rows)])
    closed: list[int] = []
    oldest = 0
    for period in np.flatnonzero(rows == 0).tolist():
        start = max(period - window, 0)
        while oldest < len(closed) and closed[oldest] < start:
            oldest += 1
        open_periods = period - start - (len(closed) - oldest)
        if not open_periods or running[period] - running[start] >= SURE_VOLUME * open_periods:
            shut[period] = True
            closed.append(period)
    return shut
