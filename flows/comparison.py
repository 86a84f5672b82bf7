"""One comparison now: no Prefect and no store."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..sql.errors import NothingToScore
from ..sql.scores.spool import Spool
from ..sql.scores.tally import SCHEMAS, Tally
from ..sql.session import Session
from ..sql.snapshot.snapshot import Batch, Snapshot
from ..sql.snapshot.staging import take_snapshot
from ..sql.survey.survey import Survey
from .progress import announce
from .result import Result
from .scoring.engine import score_rows
from .scoring.reduction import Reduction
from .scoring.workers import scoring_pool, start_kernels
from .settings import Settings, home_of, read_values, settings_from
from .steps.read import survey_sources
from .summary import summarise

_SHARED_BY_SOURCES = ("date_order", "decimal", "encoding")


def compare(
    forecasts: Any = None,
    actuals: Any = None,
    *,
    config: str | os.PathLike[str] | None = None,
    actual_columns: dict[str, str | list[str]] | None = None,
    stock: Any = None,
    series: Any = None,
    **options: Any,
) -> Result:
    """Score forecasts against actuals, and return the summary with the means to show it.

    Each source is a path, a list of paths, or a pandas, polars or Arrow table. `forecasts` may also map
    model names to sources. Any key of the settings file is an option, such as `missing="zero"` or
    `rank_by="cross_entropy"`; `table`, `query`, `where` and `columns` apply to the forecasts. Options
    take precedence over the file `config`. Raises `InputError` for bad input or settings.
    """
    values = read_values(Path(config)) if config else {}

    def put(section: str | None, key: str, value: Any) -> None:
        if value is not None:
            (values.setdefault(section, {}) if section else values)[key] = value

    for section, source in {"forecasts": forecasts, "actuals": actuals, "stock": stock, "series": series}.items():
        put(section, "source", source)
    put("actuals", "columns", actual_columns)
    for key, value in options.items():
        others = [name for name in ("stock", "series") if name in values]
        for home in ["forecasts", "actuals", *others] if key in _SHARED_BY_SOURCES else [home_of(key)]:
            put(home, key, value)
    return compare_with(settings_from(values, str(config or "The options")))


def compare_with(settings: Settings, on_survey: Callable[[Survey], None] = lambda survey: None) -> Result:
    start_kernels()
    with tempfile.TemporaryDirectory(prefix="scorecast-", ignore_cleanup_errors=True) as folder, scoring_pool() as pool:
        scratch = Path(folder)
        announce("Reading")
        with closing(Session(scratch, settings.memory_limit, settings.evaluation.timezone)) as session:
            survey = survey_sources(session, settings)
            on_survey(survey)
            if survey.slots.reason.all():
                raise NothingToScore(survey.why_nothing_is_due())
            snapshot = take_snapshot(session, survey, survey.parts, scratch, together=len(survey.parts))

        spools = {name: Spool(scratch / name, schema) for name, schema in SCHEMAS.items()}
        chunks = [(batch, chunk) for batch in snapshot.batches for chunk in batch.chunks]
        announce("Scoring", 0, len(chunks))
        for done, sums in enumerate(pool.map(lambda chunk: _sums(snapshot, *chunk), chunks), 1):
            for name, table in sums.items():
                spools[name].append(table)
            announce("Scoring", done, len(chunks))

        announce("Summarising")
        with closing(Session(scratch, settings.memory_limit)) as session:
            window = settings.report.window
            return summarise(
                Tally.of_spools(session, spools, snapshot.series, *map(int, survey.slots.period[[0, -1]])),
                survey.rules,
                settings,
                notes=survey.notes,
                fingerprints=(part.fingerprint for part in survey.parts),
                read_traces=partial(_traces, snapshot, pool),
                window=window if isinstance(window, int) else survey.rules.calendar.window,
            )


def _sums(snapshot: Snapshot, batch: Batch, chunk: int) -> dict[str, pa.Table]:
    reduction = Reduction(snapshot, score_rows(snapshot, snapshot.rows(chunk), with_band=False))
    return reduction.sums(batch, chunk == batch.chunks.start) | {"series": reduction.series()}


def _traces(snapshot: Snapshot, pool: ThreadPoolExecutor, wanted: pa.Table) -> pa.Table:
    """No score is kept, so the few that the page draws are worked out again."""
    codec, periods = snapshot.codec, snapshot.slots.period
    ids = snapshot.series["series_id"]
    is_wanted = pc.is_in(ids, wanted["series_id"]).to_numpy()
    codes = dict(zip(ids.filter(is_wanted).to_pylist(), np.flatnonzero(is_wanted).tolist(), strict=True))
    spans = [
        (codes[span["series_id"]], snapshot.models.index(span["model"]), span["first"], span["last"])
        for span in wanted.to_pylist()
    ]

    def pick(chunk: int) -> pa.Table:
        rows = snapshot.rows(chunk)
        key = rows["key"].to_numpy()
        near = np.flatnonzero(is_wanted[codec.series(key)])
        own, model, period = codec.series(key[near]), codec.model(key[near]), periods[codec.slot(key[near])]
        keep = np.zeros(key.size, np.bool_)
        for span in spans:
            keep[near[(own == span[0]) & (model == span[1]) & (period >= span[2]) & (period <= span[3])]] = True
        return rows.filter(keep)

    rows = pa.concat_tables(pool.map(pick, range(len(snapshot.pieces))))
    scores = Reduction(snapshot, score_rows(snapshot, rows, with_band=True)).rows(periods[0], periods[-1])
    return scores.select(["model", "series_id", "period", "horizon", "actual", "median", "low", "high"])
