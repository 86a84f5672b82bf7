"""Regroups a snapshot's rows so that each series' span lies whole in one shard."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Flags
from ...sql.derive.spans import Spans
from ...sql.snapshot.snapshot import Snapshot


@dataclass(frozen=True, kw_only=True)
class Shard:
    chunks: list[int]
    slots: Flags
    series: range

    def rows(self, snapshot: Snapshot) -> pa.Table:
        tables = []
        for table in map(snapshot.rows, self.chunks):
            key = table["key"].to_numpy()
            series = snapshot.codec.series(key)
            own = self.slots[snapshot.codec.slot(key)] & (series >= self.series.start) & (series < self.series.stop)
            tables.append(table if own.all() else table.filter(own))
        return pa.concat_tables(tables)


def plan_shards(snapshot: Snapshot, spans: Spans) -> list[list[Shard]]:
    """For each batch, the spans that end in it, split by series as the batch itself is."""
    batch_of_slot = np.full(spans.family_of_slot.size, -1)
    for number, batch in enumerate(snapshot.batches):
        batch_of_slot[batch.slots] = number
    held = (spans.family_of_slot >= 0) & (batch_of_slot >= 0)
    home = np.full(len(spans.of_family) + 1, -1)
    np.maximum.at(home, spans.family_of_slot[held], batch_of_slot[held])
    home_of_slot, count = np.where(held, home[spans.family_of_slot], -1), len(snapshot.series)

    def series_of(shards: int) -> list[range]:
        return [range(*ends) for ends in pairwise(-(-np.arange(shards + 1) * count // shards))]

    planned = []
    for number in np.unique(home_of_slot[held]):
        slots = home_of_slot == number
        batches = [snapshot.batches[each] for each in np.unique(batch_of_slot[slots])]
        chunks = [pair for each in batches for pair in zip(each.chunks, series_of(len(each.chunks)), strict=True)]
        work = sum(len(each.chunks) * slots[each.slots].mean() for each in batches)
        planned.append(
            [
                Shard(chunks=own, slots=slots, series=series)
                for series in series_of(int(np.ceil(work)))
                if (own := [chunk for chunk, has in chunks if has.start < series.stop and series.start < has.stop])
            ]
        )
    return planned
