"""Which periods have known actuals."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...metrics.kernels.compiled import Flags, Floats, Ints
from ..errors import InputError
from ..shapes import MAX_PERIODS
from .periods import Calendar
from .quiet_periods import missing_rows, not_in_yet, shut
from .steps import DAY

Digests = NDArray[np.uint64]


class Reason(IntEnum):
    """Why a forecast is not scored. The names, in lower case, are those in the summary."""

    SCORED = 0
    NO_ACTUAL = 1
    UNFINISHED_PERIOD = 2
    NO_TRADING = 3
    NOTHING_TO_SELL = 4
    INVALID = 5


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """One entry for each period from the oldest actual to the newest."""

    first: int
    reasons: Ints
    digests: Digests
    negatives: Ints
    sold: Ints
    """Its rows that hold a sale."""
    thin: Ints
    """Its days, or its longer rows of actuals, in which so few rows sold that the feed may be incomplete."""
    lost_share: Floats
    """The share of its usual rows with a sale that those lack."""
    negative_share: Floats
    """The share of a series' rows that are negative, where any is."""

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
    sold: Ints,
    *,
    finer: int | None,
    absent_is_zero: bool,
) -> Timeline:
    """From each stamp's number of filled rows, its digest, and its numbers of negative and of positive rows.

    `finer` is the seconds that a row covers, where rows are added up to periods.
    """
    seen = stamps[filled > 0]
    if not seen.size:
        none, no_share = np.zeros(0, np.int64), np.zeros(0)
        return Timeline(
            first=0,
            reasons=none,
            digests=none.astype(np.uint64),
            negatives=none,
            sold=none,
            thin=none,
            lost_share=no_share,
            negative_share=no_share,
        )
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
    rows, negative_rows, sold_rows = (by_period(each).astype(np.int64) for each in (filled, negatives, sold))
    if absent_is_zero:
        reasons[shut(rows, calendar.window)] = Reason.NO_TRADING
    counts = filled[filled > 0], (sold + negatives)[filled > 0]
    thin, lost_share = _shortfalls(calendar, periods, seen, *counts, finer=bool(finer), absent_is_zero=absent_is_zero)
    lost_share[not_in_yet(sold_rows, calendar.window) :] = 1
    if finer:
        since, until = calendar.covered(int(seen.min()), int(seen.max()), finer)
        reasons[calendar.start(periods) < since] = Reason.NO_ACTUAL
        reasons[calendar.start(periods + 1) > until] = Reason.UNFINISHED_PERIOD
    # A period counts in a fingerprint by its rows, and by being known even without any.
    marks = (periods.astype(np.uint64) * np.uint64(2) + np.uint64(1)) ** np.uint64(5) * (reasons == Reason.SCORED)
    return Timeline(
        first=first,
        reasons=reasons,
        digests=by_period(digests).astype(np.uint64) + marks + lost_share.view(np.uint64),
        negatives=negative_rows,
        sold=sold_rows,
        thin=thin,
        lost_share=lost_share,
        negative_share=_share_where_any(negative_rows / np.maximum(rows, 1), by_period(np.sign(filled))),
    )


def _share_where_any(share: Floats, dates: NDArray[np.integer]) -> Floats:
    """From the share among all rows, and the dates that make up each period."""
    with_any = 1 - (1 - share) ** dates
    found: Floats = np.divide(share, with_any, out=np.ones(share.size), where=with_any > share)
    return found


def _shortfalls(
    calendar: Calendar, periods: Ints, stamps: Ints, filled: Ints, nonzero: Ints, *, finer: bool, absent_is_zero: bool
) -> tuple[Ints, Floats]:
    """For each period, its steps with far fewer rows than usual, and the share of its rows that they lack.

    A zero is no row here, as a join to a calendar writes one for each row that was lost.
    """
    starts, ends = calendar.start(periods), calendar.start(periods + 1)
    is_short = calendar.has_dates and (ends - starts).max() <= DAY
    days = stamps // DAY
    is_daily = is_short or (finer and (np.diff(np.unique(days)) == 1).any())
    if is_daily:
        step, step_starts = days - days.min(), np.arange(days.min(), days.max() + 1) * DAY
    elif finer:
        step_starts, step = np.unique(stamps, return_inverse=True)
    else:
        step, step_starts = calendar.index(stamps) - periods[0], starts
    written, rows = (np.bincount(step, each).astype(np.int64) for each in (filled, nonzero))
    if not absent_is_zero:
        # An unknown row is not scored, so it is no loss. It is taken to sell as the others do.
        rows = np.rint(rows * (np.maximum.accumulate(written) / np.maximum(written, 1))).astype(np.int64)
    missing = missing_rows(rows, 7 if is_daily else 1)
    if is_short and ends[-1] % DAY:
        # The newest day is still under way.
        missing[-1] = 0
    # An empty day within a week or month is not set aside, as an empty period is.
    missing *= (written > 0) | (absent_is_zero and finer and not is_short)
    place = np.clip(calendar.index(step_starts) - periods[0], 0, periods.size - 1)
    thin = np.bincount(place[missing > 0], minlength=periods.size)
    if is_short:
        return thin, (missing / np.maximum(missing + rows, 1))[np.clip(starts // DAY - days.min(), 0, rows.size - 1)]
    lost, usual = (np.bincount(place, each, periods.size) for each in (missing, missing + rows))
    return thin, lost / np.maximum(usual, 1)
