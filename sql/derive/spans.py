"""The runs of periods that a total adds up: one for each origin, or for each origin and week or month."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...metrics.kernels.compiled import Flags, Ints
from ..calendar.periods import WEEKDAYS, Calendar
from ..calendar.slots import Slots
from ..calendar.stamps import local_to_utc, utc_to_local
from ..calendar.timeline import Reason
from ..errors import InputError
from ..snapshot.snapshot import Snapshot
from .spec import Total

INCOMPLETE = Reason.INVALID
"""The reason of a span that lacks a usable forecast."""
_ANCHORS = {"day": 0, "week": WEEKDAYS.index("Monday")}


@dataclass(frozen=True, kw_only=True)
class Spans:
    """In the order of their `slots`. Spans of one family differ only in their length, which is the series' choice."""

    calendar: Calendar
    slots: Slots
    """As the total is dated."""
    first: Ints
    last: Ints
    """The periods that it adds up, on the parts' calendar."""
    family_of_slot: Ints
    """For each slot of the parts, or −1."""
    of_family: Ints
    """Families × lengths."""
    lengths: Ints
    """For horizons, each number of periods that some series has. Otherwise a single 1."""

    def within(self, periods: range | None) -> "Spans":
        """The spans that end in these periods of the parts, and as unfinished those that their end cuts off."""
        if periods is None:
            return self
        inside = (self.last >= periods.start) & (self.first < periods.stop)
        slots = replace(
            self.slots, reason=np.where(self.last < periods.stop, self.slots.reason, Reason.UNFINISHED_PERIOD)
        )
        of_family = np.where(inside[self.of_family], self.of_family, -1)
        used = np.append((of_family >= 0).any(axis=1), False)
        return replace(
            self,
            slots=slots,
            of_family=of_family,
            family_of_slot=np.where(used[self.family_of_slot], self.family_of_slot, -1),
        )


def is_idle(reasons: Ints) -> Flags:
    """Periods that are on neither side of a total."""
    idle: Flags = (reasons == Reason.NO_TRADING) | (reasons == Reason.NOTHING_TO_SELL)
    return idle


def reasons_by_period(snapshot: Snapshot) -> Ints:
    """For each period of the timeline. Only the slots know which periods were not yet over.

    There is no trading at a time of the week that never has a sale or a forecast, whatever an absent row means.
    """
    timeline, slots = snapshot.timeline, snapshot.slots
    reasons, inside = timeline.reasons.copy(), (slots.period >= timeline.first) & (slots.period <= timeline.newest)
    week = snapshot.rules.calendar.week
    place = (np.arange(reasons.size) + timeline.first) % week
    is_shut = ~np.isin(place, np.union1d(place[timeline.sold > 0], slots.period % week))
    reasons[is_shut & timeline.known] = Reason.NO_TRADING
    reasons[slots.period[inside] - timeline.first] = slots.reason[inside]
    return reasons


def reasons_of_runs(snapshot: Snapshot, first: Ints, last: Ints) -> Ints:
    """Why each run of periods has no known total, if so."""
    timeline, reasons = snapshot.timeline, reasons_by_period(snapshot)

    def holds(flags: Flags) -> Flags:
        return timeline.total(flags.astype(np.int64), first, last) > 0

    unfinished = holds(reasons == Reason.UNFINISHED_PERIOD) | ((first <= timeline.newest) & (last > timeline.newest))
    unknown = (
        holds((reasons != Reason.SCORED) & ~is_idle(reasons)) | (first < timeline.first) | (last > timeline.newest)
    )
    causes = [unfinished, unknown, ~holds(reasons == Reason.SCORED)]
    return np.select(causes, [Reason.UNFINISHED_PERIOD, Reason.NO_ACTUAL, Reason.NO_TRADING], Reason.SCORED)


def calendar_of(total: Total, parts: Calendar) -> Calendar:
    if total.period is None or total.period == parts.grain:
        return parts
    own = Calendar(total.period, _ANCHORS.get(total.period, 1))
    if not parts.has_dates or own.seconds < parts.seconds:
        have = f"are by {parts.grain}" if parts.has_dates else "have no dates"
        raise InputError(f"The total {total.title!r} is by {total.period}, but the forecasts {have}.")
    return own


def holding(coarse: Calendar, fine: Calendar, periods: Ints) -> Ints:
    """A period belongs to the longer one that holds its middle, as a week does to the month of most of its days."""
    if coarse == fine:
        return periods
    return coarse.index(utc_to_local((fine.start(periods) + fine.start(periods + 1)) // 2, fine.zone))


def first_within(coarse: Calendar, fine: Calendar, periods: Ints) -> Ints:
    """The first short period of each long one."""
    if coarse == fine:
        return periods
    first = fine.index(local_to_utc(coarse.start(periods), fine.zone))
    return first + (holding(coarse, fine, first) < periods)


def find_spans(snapshot: Snapshot, total: Total, lengths: Ints) -> Spans:
    slots, fine = snapshot.slots, snapshot.rules.calendar
    coarse, counted_from = calendar_of(total, fine), slots.period - slots.horizon
    if total.horizons is None:
        period = holding(coarse, fine, slots.period)
        first, stop = first_within(coarse, fine, period), first_within(coarse, fine, period + 1)
        inside = np.ones(period.size, np.bool_)
    else:
        if not slots.has_origin.any():
            raise InputError(
                f"The total {total.title!r} runs over horizons, but the forecasts have no origin. "
                "Give them an `origin` column, or set `origin` in [forecasts]."
            )
        first = counted_from + (total.horizon_range or range(1, 2)).start
        period, stop = first, first + 1
        inside = slots.has_origin & (slots.period >= first) & (slots.period < first + lengths.max(initial=0))

    keys = np.column_stack([period, slots.has_origin, slots.origin])[inside]
    _, heads, family = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    family_of_slot, seen = np.full(period.size, -1), np.full(heads.size, np.iinfo(np.int64).max)
    family_of_slot[inside] = family
    np.minimum.at(seen, family, slots.history_end[inside])

    head, more = np.repeat(np.flatnonzero(inside)[heads], lengths.size), np.tile(lengths - 1, heads.size)
    order = np.lexsort([slots.origin[head], slots.has_origin[head], period[head] + more])
    head, more, family = head[order], more[order], order // max(lengths.size, 1)
    first, last, period = first[head], stop[head] - 1 + more, period[head] + more
    own = Slots(
        period=period,
        origin=slots.origin[head],
        has_origin=slots.has_origin[head],
        horizon=(period - holding(coarse, fine, counted_from[head])) * slots.has_origin[head],
        # The last of the total's own periods that was over, and before the span.
        history_end=holding(coarse, fine, np.minimum(seen[family] + 1, first)) - 1,
        reason=reasons_of_runs(snapshot, first, last),
    )
    # Telling these now spares each series a look at periods that nobody forecast.
    covered = np.bincount(family_of_slot + 1)[1:][family]
    traded = snapshot.timeline.total((reasons_by_period(snapshot) == Reason.SCORED).astype(np.int64), first, last)
    own.reason[(own.reason == Reason.SCORED) & (2 * covered < traded)] = INCOMPLETE
    of_family = np.argsort(order).reshape(heads.size, lengths.size)
    return Spans(
        calendar=coarse,
        slots=own,
        first=first,
        last=last,
        family_of_slot=family_of_slot,
        of_family=of_family,
        lengths=lengths,
    )


def first_needed(totals: Sequence[Total], fine: Calendar, slots: Slots, start: int) -> int:
    """The first period of any span that ends at `start` or later, in one of these slots."""
    firsts = [start]
    for total in totals:
        coarse = calendar_of(total, fine)
        firsts.append(int(first_within(coarse, fine, holding(coarse, fine, np.array([start])))[0]))
        if total.horizons is not None:
            firsts.append(start - len(total.horizon_range or range(slots.horizon.max(initial=0))) + 1)
    return min(firsts)
