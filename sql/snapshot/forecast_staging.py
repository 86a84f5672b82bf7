"""Copies forecasts into a snapshot, each row with its integer key and in its chunk."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import SourceUnavailable
from ..reading.relations import Relation
from ..session import Session, Sql, as_input_errors
from ..survey.census import content_columns
from ..survey.survey import Survey
from .snapshot import Batch, KeyCodec, Snapshot

_SHORT_RUN = 500
"""Where a chunk's rows come in shorter runs, sorting them is quicker than copying each run."""


def routes_of(survey: Survey, batches: list[Batch], codec: KeyCodec) -> pa.Table:
    """For each model, origin and date of the batches: its key, the batch's first chunk, and how many it has."""
    chunk, shards = np.full((2, survey.slots.period.size), -1, np.int32)
    for batch in batches:
        chunk[batch.slots], shards[batch.slots] = batch.chunks.start, len(batch.chunks)
    groups = survey.groups.filter(chunk[survey.groups["slot"].to_numpy()] >= 0)
    slot = groups["slot"].to_numpy()
    model = pc.index_in(groups["model"], pa.array(survey.models)).to_numpy().astype(np.int64)
    routes = {"key": codec.pack(slot, model), "chunk": chunk[slot], "shards": shards[slot]}
    return pa.table({key: groups[key] for key in ("model", "origin", "date", "n")} | routes)


def write_forecasts(
    session: Session, snapshot: Snapshot, forecasts: Relation, routes: pa.Table, batches: list[Batch]
) -> list[list[int]]:
    """Writes the snapshot's `forecasts_file`, and returns its `pieces`."""
    expected, ids = pc.sum(routes["n"]).as_py(), snapshot.series["series_id"]
    span = pc.min_max(routes["date"])
    pieces: list[list[int]] = [[] for _ in range(batches[-1].chunks.stop)]
    written = rows = 0
    with as_input_errors(forecasts.label):
        reader = session.stream(
            "snapshot/forecasts",
            max(expected // sum(len(batch.chunks) for batch in batches), 1),
            relation=forecasts.name,
            groups=session.register(routes),
            codes=session.register(pa.table({"series_id": ids, "code": np.arange(len(ids), dtype=np.int32)})),
            content=content_columns(forecasts),
            model_bits=snapshot.codec.model_bits,
            series=len(ids),
            first=span["min"].cast(pa.string()).as_py(),
            last=span["max"].cast(pa.string()).as_py(),
            date_type=Sql(forecasts.types["date"]),
        )
        schema = reader.schema.remove(reader.schema.get_field_index("chunk"))
        with pa.ipc.new_file(str(snapshot.forecasts_file), schema) as writer:
            for batch in reader:
                rows += len(batch)
                for target, piece in _split(batch):
                    writer.write_batch(piece)
                    pieces[target].append(written)
                    written += 1
    if rows != expected:
        raise SourceUnavailable(f"{forecasts.label} changed while it was being read. Try again.")
    return pieces


def _split(batch: pa.RecordBatch) -> list[tuple[int, pa.RecordBatch]]:
    """A batch's rows by chunk."""
    chunk, batch = batch["chunk"].to_numpy(), batch.drop_columns(["chunk"])
    if np.count_nonzero(chunk[1:] != chunk[:-1]) * _SHORT_RUN > chunk.size:
        order = np.argsort(chunk.astype(np.min_scalar_type(chunk.max())), kind="stable")
        chunk, batch = chunk[order], batch.take(order)
    edges = [0, *(np.flatnonzero(chunk[1:] != chunk[:-1]) + 1).tolist(), chunk.size]
    runs = defaultdict(list)
    for start, stop in pairwise(edges if chunk.size else []):
        runs[int(chunk[start])].append(batch.slice(start, stop - start))
    return [(target, pa.concat_batches(own) if len(own) > 1 else own[0]) for target, own in runs.items()]
