"""The origins and target dates in the forecasts, and a fingerprint of all that each date depends on."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..metrics.compiled import Flags, Floats, Ints
from .calendar_inference import Dates
from .periods import Calendar
from .rules import Rules
from .timeline import Digests, Reason, Timeline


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


@dataclass(frozen=True)
class Part:
    """The unit of storing and rescoring: one target period, or one day of hours."""

    key: int
    slots: range
    work: float
    fingerprint: str
    oddities: dict[str, int]
    """Counts that belong to no model: negative actuals since the part before, and its own thin days."""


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


def fingerprint_parts(
    rules: Rules, meaning: str, slots: Slots, slot_of_group: Ints, groups: pa.Table, timeline: Timeline
) -> list[Part]:
    digests: Digests = np.zeros(slots.period.size, np.uint64)
    np.add.at(digests, slot_of_group, groups["digest"].to_numpy())
    # A list's entry costs about an eighth of what a row does.
    weights: Floats = groups["n"].to_numpy() + groups["entries"].to_numpy() / 8
    work = np.bincount(slot_of_group, weights)
    history = timeline.total(timeline.digests, slots.history_end - rules.calendar.window + 1, slots.history_end)
    outcome = timeline.total(timeline.digests, slots.period, slots.period)
    columns = digests, history, outcome, slots.origin, slots.horizon, slots.history_end, slots.reason
    depends_on = np.column_stack([column.astype(np.uint64) for column in columns])
    keys, starts = np.unique(slots.period // rules.calendar.part_length, return_index=True)
    stops = np.append(starts[1:], slots.period.size)
    ends = slots.period[stops - 1]
    negatives = timeline.total(timeline.negatives, np.append(timeline.first, ends[:-1] + 1), ends)
    length = rules.calendar.part_length
    thin = timeline.total(timeline.thin, keys * length, (keys + 1) * length - 1) * (slots.reason[starts] == 0)
    parts, rules_digest = [], rules.digest
    for key, start, stop, *counts in np.column_stack([keys, starts, stops, negatives, thin]).tolist():
        odd = dict(zip(("negative_actual", "thin_sales"), counts, strict=True))
        content = depends_on[start:stop].tobytes() + f"{rules_digest} {meaning} {odd}".encode()
        fingerprint = hashlib.blake2b(content, digest_size=16).hexdigest()
        parts.append(Part(key, range(start, stop), float(work[start:stop].sum()), fingerprint, odd))
    return parts
