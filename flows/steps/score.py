"""The score step: one batch is read from the store, scored, and written to it."""

from collections.abc import Generator
from concurrent.futures import as_completed
from pathlib import Path

from ...sql.snapshot.snapshot import Snapshot
from ...sql.store.kept_batches import with_forecasts
from ...sql.store.manifest import StoredPart
from ...sql.store.part_writer import PartWriter
from ..scoring.engine import score_rows
from ..scoring.reduction import Reduction
from ..scoring.rows import scored_rows
from ..scoring.workers import scoring_pool
from .plan import SNAPSHOTS


def score_batch(scratch: Path, index: int, store_folder: Path) -> list[StoredPart]:
    first = max(number for folder in (scratch / SNAPSHOTS).iterdir() if (number := int(folder.name)) <= index)
    planned = Snapshot.open(scratch / SNAPSHOTS / str(first))
    batch, length = planned.batches[index - first], planned.rules.calendar.part_length
    with (
        with_forecasts(planned, batch, store_folder) as snapshot,
        PartWriter(store_folder, snapshot.rules, batch.parts) as writer,
    ):
        for number in batch.chunks:
            chunk = score_rows(snapshot, snapshot.rows(number), with_band=True)
            writer.add_sums(Reduction(snapshot, chunk).sums(batch, opens_batch=number == batch.chunks.start))
            for part in batch.parts:
                rows = scored_rows(snapshot, chunk, range(part.key * length, (part.key + 1) * length))
                writer.add_scores(part, rows, last=number == batch.chunks[-1])
        return writer.finish()


def score_here(scratch: Path, batches: int, store_folder: Path) -> Generator[list[StoredPart], None, None]:
    """All batches, in threads of this process, as they end."""
    with scoring_pool() as pool:
        futures = [pool.submit(score_batch, scratch, index, store_folder) for index in range(batches)]
        yield from (future.result() for future in as_completed(futures))
