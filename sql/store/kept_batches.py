"""A batch's forecasts, which whoever scores it reads from the store."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..session import Session
from ..snapshot.forecast_staging import routes_of, write_forecasts
from ..snapshot.snapshot import Batch, Snapshot
from ..survey.survey import Survey
from .archive import KeptTable
from .kept import KeptFiles
from .kept_inputs import KeptInputs


@dataclass(frozen=True)
class _Reading:
    table: KeptTable
    """With the batch's days alone."""
    routes: pa.Table
    memory_limit: str


def _path(snapshot: Snapshot, batch: Batch) -> Path:
    return snapshot.folder / f"batch-{batch.chunks.start}.pickle"


def leave_for_workers(snapshot: Snapshot, survey: Survey, kept: KeptInputs) -> None:
    """Saves a snapshot that has no forecasts yet, and where each of its batches finds them."""
    snapshot.save()
    table, routes = kept.forecasts, routes_of(survey, snapshot.batches, snapshot.codec)
    for batch in snapshot.batches:
        own = routes.filter(pc.equal(routes["chunk"], batch.chunks.start))
        days = {day: table.days[day] for day in set(kept.days(table, own).tolist())}
        reading = _Reading(table.model_copy(update={"days": days}), own, kept.inputs.memory_limit)
        _path(snapshot, batch).write_bytes(pickle.dumps(reading))


@contextmanager
def with_forecasts(snapshot: Snapshot, batch: Batch, store_folder: Path) -> Iterator[Snapshot]:
    reading: _Reading = pickle.loads(_path(snapshot, batch).read_bytes())
    with tempfile.TemporaryDirectory(dir=snapshot.folder, ignore_cleanup_errors=True) as folder:
        own = replace(snapshot, forecasts_file=Path(folder, "forecasts.arrow"))
        with closing(Session(Path(folder), reading.memory_limit, snapshot.rules.timezone)) as session:
            session.run("keep_join_order")
            forecasts = KeptFiles(session, store_folder).rows(reading.table)
            pieces = write_forecasts(session, own, forecasts, reading.routes, [batch])
        yield replace(own, pieces=pieces)
