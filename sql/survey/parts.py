"""The units of storing and rescoring, each with a fingerprint of all that its scores depend on."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...metrics.findings import SalesCount
from ...metrics.kernels.compiled import Floats, Ints
from ..calendar.slots import Slots
from ..calendar.timeline import Digests, Timeline
from ..rules import Rules


@dataclass(frozen=True)
class Part:
    """The unit of storing and rescoring: one target period, or one day of hours."""

    key: int
    slots: range
    work: float
    fingerprint: str
    oddities: dict[SalesCount, int]
    """Counts that belong to no model: negative actuals since the part before, and its own thin days."""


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
        odd = dict(zip((SalesCount.NEGATIVE_ACTUAL, SalesCount.THIN_SALES), counts, strict=True))
        content = depends_on[start:stop].tobytes() + f"{rules_digest} {meaning} {counts}".encode()
        fingerprint = hashlib.blake2b(content, digest_size=16).hexdigest()
        parts.append(Part(key, range(start, stop), float(work[start:stop].sum()), fingerprint, odd))
    return parts
