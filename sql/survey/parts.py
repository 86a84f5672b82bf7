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

_ENTRIES_IN_ROW = 8
"""This many entries of a list take about as long to score as one row."""


@dataclass(frozen=True)
class Part:
    """The unit of storing and rescoring: one target period, or one day of hours."""

    key: int
    slots: range
    work: float
    fingerprint: str
    oddities: dict[SalesCount, int]
    """Counts that belong to no model."""


def fingerprint_parts(
    rules: Rules, meaning: str, slots: Slots, slot_of_group: Ints, groups: pa.Table, timeline: Timeline
) -> list[Part]:
    """A part's fingerprint does not depend on the other parts, so any window that holds it can reuse its scores."""
    digests: Digests = np.zeros(slots.period.size, np.uint64)
    for name in {"digest", "attributes"} & {*groups.column_names}:
        np.add.at(digests, slot_of_group, groups[name].to_numpy())
    weights: Floats = groups["n"].to_numpy() + groups["entries"].to_numpy() / _ENTRIES_IN_ROW
    work = np.bincount(slot_of_group, weights)
    history = timeline.total(timeline.digests, np.full_like(slots.history_end, timeline.first), slots.history_end)
    outcome = timeline.total(timeline.digests, slots.period, slots.period)
    columns = digests, history, outcome, slots.period, slots.origin, slots.horizon, slots.history_end, slots.reason
    depends_on = np.column_stack([column.astype(np.uint64) for column in columns])
    length = rules.calendar.part_length
    keys, starts = np.unique(slots.period // length, return_index=True)
    stops = np.append(starts[1:], slots.period.size)
    thin_days = timeline.total(timeline.thin, keys * length, (keys + 1) * length - 1) * (slots.reason[starts] == 0)
    parts, shared = [], f"{rules.digest} {meaning}"
    for key, start, stop, thin in np.column_stack([keys, starts, stops, thin_days]).tolist():
        content = depends_on[start:stop].tobytes() + f"{shared} {thin}".encode()
        fingerprint = hashlib.blake2b(content, digest_size=16).hexdigest()
        odd = {SalesCount.THIN_SALES: thin}
        parts.append(Part(key, range(start, stop), float(work[start:stop].sum()), fingerprint, odd))
    return parts
