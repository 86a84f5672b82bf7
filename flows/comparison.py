"""One comparison now: no Prefect and no store."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..sql.derive.levels import split_levels
from ..sql.errors import NothingToScore
from ..sql.scores.reader import ScoreReader
from ..sql.session import Session
from ..sql.snapshot.staging import take_snapshot
from ..sql.survey.survey import Survey
from .progress import announce
from .result import Result
from .scoring.unstored import score_snapshot
from .scoring.workers import start_kernels
from .settings import Settings, home_of, read_values, settings_from
from .steps.read import survey_sources
from .steps.summarise import Scope, summarise
from .steps.totals import add_totals, stage_totals, without_total_gates
from .totals.evaluation import StagedTotals

_SHARED_BY_SOURCES = ("date_order", "decimal", "encoding", "endpoint", "timeout")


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


@contextmanager
def scored(
    settings: Settings, on_survey: Callable[[Survey], None] = lambda survey: None
) -> Iterator[tuple[ScoreReader, Scope, StagedTotals]]:
    """The sources, scored. Their private copy lasts for as long as anything can ask for its rows."""
    start_kernels()
    scratch = Path(tempfile.mkdtemp(prefix="scorecast-"))
    try:
        announce("Reading")
        with closing(Session(scratch, settings.reading_memory_limit, settings.evaluation.timezone)) as session:
            levels = split_levels(session, survey_sources(session, settings), settings)
            survey = levels.bottom
            on_survey(survey)
            if survey.slots.reason.all():
                raise NothingToScore(survey.why_nothing_is_due())
            snapshot = take_snapshot(session, survey, scratch)
            totals = stage_totals(session, levels, scratch, snapshot)
        weakref.finalize(snapshot, shutil.rmtree, scratch, ignore_errors=True)

        window = settings.report.window
        scope = Scope(
            rules=survey.rules,
            notes=survey.notes,
            fingerprints=[part.fingerprint for part in survey.parts],
            window=window if isinstance(window, int) else survey.rules.calendar.window,
        )
        with closing(Session(scratch, settings.memory_limit)) as session:
            yield score_snapshot(session, snapshot), scope, totals
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise


def compare_with(settings: Settings, on_survey: Callable[[Survey], None] = lambda survey: None) -> Result:
    with scored(settings, on_survey) as (reader, scope, totals):
        announce("Summarising")
        return add_totals(summarise(reader, scope, without_total_gates(settings)), totals, scope, settings)
