"""Writes a snapshot: one pass over the forecasts to score, and one over the actuals behind them."""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import SourceUnavailable
from ..session import Session, Sql, as_input_errors
from ..survey.parts import Part
from ..survey.survey import Survey, content_columns
from .history_staging import needed_periods, write_history
from .past import CarriedScales, carried_by_code
from .snapshot import Batch, KeyCodec, Snapshot

CHUNK_WORK = 600_000
"""Rows that are scored at once. It bounds the memory of each scoring thread."""
_MAX_PARTS_IN_BATCH = 400
"""Each may hold a file open while its batch is written."""
_MAX_CHUNKS_IN_BATCH = 128
"""A source in order of date gives each of them a piece of every record batch, and pieces cost time."""
_RUNS_WORTH_SORTING = 32
"""A record batch that changes chunk more often is sorted, so that it falls into few pieces."""
_MAX_CELLS_IN_SHARD = 2000
"""Slots times models. Each chunk has sums for each, so beyond this, splitting by series costs more than it saves."""


def plan_batches(parts: list[Part], models: int, together: int) -> list[Batch]:
    """Fill each batch up to one chunk, or up to `together` parts that are then split by series.

    Dates that share a chunk share each series' baseline fit and its sums.
    """
    groups: list[list[Part]] = [[]]
    work = cells = 0.0
    for part in parts:
        work, cells, count = work + part.work, cells + len(part.slots) * models, len(groups[-1])
        shardable = count < together and cells <= _MAX_CELLS_IN_SHARD and work <= _MAX_CHUNKS_IN_BATCH * CHUNK_WORK
        if count and (count == _MAX_PARTS_IN_BATCH or not (work <= CHUNK_WORK or shardable)):
            groups.append([])
            work, cells = part.work, len(part.slots) * models
        groups[-1].append(part)
    edges = np.cumsum([0, *(math.ceil(sum(part.work for part in group) / CHUNK_WORK) for group in groups)]).tolist()
    return [Batch(group, range(start, stop)) for group, start, stop in zip(groups, edges, edges[1:], strict=False)]


def take_snapshot(
    session: Session,
    survey: Survey,
    parts: list[Part],
    folder: Path,
    together: int,
    carried: CarriedScales | None = None,
) -> Snapshot:
    """`carried` must end no later than the history of any origin in the parts."""
    folder.mkdir(parents=True, exist_ok=True)
    series = session.table("snapshot/series", codes=survey.series_codes)
    _write_series(series, folder)
    codec = KeyCodec(len(series).bit_length(), len(survey.models).bit_length())
    batches = plan_batches(parts, len(survey.models), together)
    session.run("keep_join_order")
    pieces = _write_forecasts(session, survey, batches, codec, len(series), folder)
    slots = np.concatenate([batch.slots for batch in batches])
    totals = carried_by_code(survey, series["series_id"], carried)
    history_files = write_history(session, survey, needed_periods(survey, slots, totals), series["series_id"], folder)
    reading = survey.reading
    reading.sources.check_unchanged()
    return Snapshot(
        folder=folder,
        rules=survey.rules,
        evaluation=survey.evaluation,
        label=reading.forecasts.label,
        unused_columns=list(reading.unused_columns),
        models=survey.models,
        level_sets=reading.level_sets,
        slots=survey.slots,
        timeline=survey.timeline,
        codec=codec,
        batches=batches,
        pieces=pieces,
        history_files=history_files,
        carried=totals,
    )


def _write_series(series: pa.Table, folder: Path) -> None:
    with pa.ipc.new_file(str(folder / "series.arrow"), series.schema) as writer:
        writer.write_table(series.combine_chunks())


def _write_forecasts(
    session: Session, survey: Survey, batches: list[Batch], codec: KeyCodec, series: int, folder: Path
) -> list[list[int]]:
    chunk, shards = np.full((2, survey.slots.period.size), -1, np.int32)
    for batch in batches:
        chunk[batch.slots], shards[batch.slots] = batch.chunks.start, len(batch.chunks)
    groups = survey.groups.filter(chunk[survey.groups["slot"].to_numpy()] >= 0)
    slot = groups["slot"].to_numpy()
    model = pc.index_in(groups["model"], pa.array(survey.models)).to_numpy().astype(np.int64)
    routes = {"key": codec.pack(slot, model), "chunk": chunk[slot], "shards": shards[slot]}
    expected = pc.sum(groups["n"]).as_py()
    work = sum(part.work for batch in batches for part in batch.parts)
    span = pc.min_max(groups["date"])
    span = {end: span[end].cast(pa.string()).as_py() for end in ("min", "max")}

    forecasts = survey.reading.forecasts
    pieces: list[list[int]] = [[] for _ in range(batches[-1].chunks.stop)]
    written = rows = 0
    with as_input_errors(forecasts.label):
        reader = session.stream(
            "snapshot/forecasts",
            max(int(CHUNK_WORK * expected / work), 1),
            relation=forecasts.name,
            groups=session.register(pa.table({key: groups[key] for key in ("model", "origin", "date")} | routes)),
            codes=survey.series_codes,
            content=content_columns(forecasts),
            model_bits=codec.model_bits,
            series=series,
            first=span["min"],
            last=span["max"],
            date_type=Sql(forecasts.types["date"]),
        )
        schema = reader.schema.remove(reader.schema.get_field_index("chunk"))
        with pa.ipc.new_file(str(folder / "forecasts.arrow"), schema) as writer:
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
    """A batch's rows by chunk. Sources in order of date need no shuffling."""
    chunk, batch = batch["chunk"].to_numpy(), batch.drop_columns(["chunk"])
    if np.count_nonzero(chunk[1:] != chunk[:-1]) > _RUNS_WORTH_SORTING:
        order = np.argsort(chunk.astype(np.min_scalar_type(chunk.max())), kind="stable")
        chunk, batch = chunk[order], batch.take(order)
    starts = [0, *(np.flatnonzero(chunk[1:] != chunk[:-1]) + 1).tolist()]
    stops = [*starts[1:], chunk.size]
    return [(int(chunk[a]), batch.slice(a, b - a)) for a, b in zip(starts, stops, strict=True) if a < b]
