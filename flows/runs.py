"""A run and a backfill from end to end, around whichever pipeline does the work."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .pipeline import Outcome, Pipeline
from .record.trend import refresh_trend
from .record.windows import Request
from .settings import Settings, load_settings
from .watching.assessment import Assessment, assess, today_in
from .watching.audience import Audience
from .watching.watch import Watch

_IF_MEANT = "If past dates are meant, pass --as-of, or set overdue_after_days in [schedule]."


@dataclass(frozen=True)
class Finished:
    settings: Settings
    outcome: Outcome
    found: Assessment

    @property
    def message(self) -> str:
        published = self.found.published
        stands = "Nothing has changed, so the last report stands." if published and not published.is_new else None
        overdue = self.found.staleness and not self.outcome.empty
        remedy = f"{self.found.staleness} {_IF_MEANT}" if overdue else None
        return "\n".join(filter(None, [self.outcome.message, stands, remedy]))


def run(
    watch: Watch,
    request: Request,
    pipeline: Callable[[Settings], Pipeline] = Pipeline,
    *,
    flow_run: str | None = None,
    on_killed: Callable[[str], None] = lambda _: None,
) -> Finished:
    """Runs take turns, so a later one always reads later data. `on_killed` gets the id of one that never ended."""
    with watch.turn(flow_run) as killed:
        if killed:
            on_killed(killed)
        settings, as_of = load_settings(watch.config), request.as_of
        today = today_in(settings) if as_of is None else _day_of(as_of)
        finished = _execute(settings, request, pipeline, today)
        if as_of is None or not _looks_back(finished):
            outcome = finished.outcome
            watch.run_ended(
                finished.found, new_data=outcome.new_data, remarks=outcome.remarks, by_the_clock=as_of is None
            )
        return finished


def backfill(config: Path, request: Request, pipeline: Callable[[Settings], Pipeline] = Pipeline) -> Finished:
    """It says nothing of today's data, so it leaves the status alone."""
    return _execute(load_settings(config), request, pipeline, None)


def _execute(
    settings: Settings, request: Request, pipeline: Callable[[Settings], Pipeline], today: datetime.date | None
) -> Finished:
    outcome = pipeline(settings).execute(request)
    refresh_trend(settings)
    return Finished(settings, outcome, assess(settings, outcome.published, empty=outcome.empty, today=today))


def _day_of(moment: datetime.date | int) -> datetime.date | None:
    return None if isinstance(moment, int) else datetime.date(moment.year, moment.month, moment.day)


def _looks_back(finished: Finished) -> bool:
    """Whether the shelf has a later report than this run's."""
    if published := finished.found.published:
        return not published.is_latest
    return bool(Audience.of(finished.settings).shelf.entries()[0])
