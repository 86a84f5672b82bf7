"""The score step: one batch of a snapshot, scored and written to the store."""

from pathlib import Path

from ...sql.snapshot.snapshot import Snapshot
from ...sql.store.part_writer import PartWriter
from ...sql.store.store import StoredPart
from ..scoring.engine import score_rows
from ..scoring.reduction import Reduction
from ..scoring.rows import scored_rows


def score_batch(scratch: Path, index: int, store_folder: Path) -> list[StoredPart]:
    snapshot = Snapshot.open(scratch)
    batch, length = snapshot.batches[index], snapshot.rules.calendar.part_length
    with PartWriter(store_folder, snapshot.rules, batch.parts) as writer:
        for number in batch.chunks:
            chunk = score_rows(snapshot, snapshot.rows(number), with_band=True)
            writer.add_sums(Reduction(snapshot, chunk).sums(batch, opens_batch=number == batch.chunks.start))
            for part in batch.parts:
                rows = scored_rows(snapshot, chunk, range(part.key * length, (part.key + 1) * length))
                writer.add_scores(part, rows, last=number == batch.chunks[-1])
        return writer.finish()
