"""The score step: one batch of a snapshot, scored and written."""

from pathlib import Path

from ...sql.scores.part_writer import PartWriter
from ...sql.snapshot.snapshot import Snapshot
from ...sql.store.store import StoredPart
from ..scoring.engine import score_rows
from ..scoring.reduction import Reduction


def score_batch(scratch: Path, index: int, store_folder: Path) -> list[StoredPart]:
    snapshot = Snapshot.open(scratch)
    batch, length = snapshot.batches[index], snapshot.rules.calendar.part_length
    with PartWriter(store_folder, snapshot.rules, batch.parts) as writer:
        for chunk in batch.chunks:
            reduction = Reduction(snapshot, score_rows(snapshot, snapshot.rows(chunk), with_band=True))
            writer.add_sums(reduction.sums(batch, chunk == batch.chunks.start))
            for part in batch.parts:
                rows = reduction.rows(part.key * length, (part.key + 1) * length - 1)
                writer.add_scores(part, rows, last=chunk == batch.chunks[-1])
        return writer.finish()
