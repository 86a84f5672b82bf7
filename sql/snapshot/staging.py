"""Makes a snapshot: its batches, its series, the actuals behind its forecasts, and those forecasts."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..session import Session
from ..survey.parts import Part
from ..survey.survey import Survey
from .forecast_staging import routes_of, write_forecasts
from .history_staging import needed_periods, write_history
from .past import CarriedScales, carried_by_code
from .snapshot import Batch, KeyCodec, Snapshot, write_series

CHUNK_WORK = 400_000
"""Rows that are scored at once. It bounds the memory of each scoring thread."""
_MAX_PARTS_IN_BATCH = 400
"""Each may hold a file open while its batch is written."""
_MAX_CHUNKS_IN_BATCH = 192
"""A source in order of date gives each of them a piece of every record batch, and pieces cost time."""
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


def take_snapshot(session: Session, survey: Survey, folder: Path) -> Snapshot:
    """All of the survey's forecasts at once, so that the sources can be closed."""
    snapshot = begin_snapshot(session, survey, survey.parts, folder, together=len(survey.parts))
    routes = routes_of(survey, snapshot.batches, snapshot.codec)
    pieces = write_forecasts(session, snapshot, survey.reading.forecasts, routes, snapshot.batches)
    survey.reading.sources.check_unchanged()
    return replace(snapshot, pieces=pieces)


def begin_snapshot(
    session: Session,
    survey: Survey,
    parts: list[Part],
    folder: Path,
    together: int,
    carried: CarriedScales | None = None,
) -> Snapshot:
    """All but the forecasts. `carried` must end no later than the history of any origin in the parts."""
    folder.mkdir(parents=True, exist_ok=True)
    series = session.table("snapshot/series", codes=survey.series_codes)
    write_series(series, folder)
    batches = plan_batches(parts, len(survey.models), together)
    session.run("keep_join_order")
    slots = np.concatenate([batch.slots for batch in batches])
    totals = carried_by_code(survey, series["series_id"], carried)
    history_files = write_history(session, survey, needed_periods(survey, slots, totals), series["series_id"], folder)
    reading = survey.reading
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
        codec=KeyCodec(len(series).bit_length(), len(survey.models).bit_length()),
        batches=batches,
        forecasts_file=folder / "forecasts.arrow",
        pieces=[],
        history_files=history_files,
        carried=totals,
    )
