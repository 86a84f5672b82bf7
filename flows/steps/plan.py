"""The plan step: which target dates need scoring, and a snapshot of their rows."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ...metrics.findings import Note
from ...sql.calendar.periods import Calendar, Moment
from ...sql.errors import InputError, NothingToScore
from ...sql.rules import Rules
from ...sql.session import Session
from ...sql.snapshot.staging import take_snapshot
from ...sql.store.store import StoredPart
from ...sql.survey.parts import Part
from ..settings import Settings
from ..stored_reports import Every, Window, store_of
from .read import survey_sources

DATES_IN_TASK = 7
"""Where they are large. A task is the unit of retrying and resuming."""


@dataclass(frozen=True)
class Request:
    """A run where `window` is open, else a backfill of it."""

    window: Window = field(default_factory=Window)
    as_of: Moment | None = None
    every: Every | None = None

    @classmethod
    def of_run(cls, as_of: str | None = None) -> Self:
        return cls(as_of=Window.parse(None, as_of).end)

    def parts(self, calendar: Calendar) -> range:
        first, last = self.window.periods(calendar)
        if self.as_of is not None:
            last = min(last, calendar.last_over_by(self.as_of))
        return range(first // calendar.part_length, last // calendar.part_length + 1)


@dataclass(frozen=True)
class Plan:
    rules: Rules
    notes: list[Note]
    reused: list[StoredPart]
    behind: list[StoredPart]
    """The stored parts before a backfill's dates that are up to date."""
    dropped: list[int]
    batches: int


def plan_scoring(settings: Settings, request: Request, scratch: Path) -> Plan:
    """Find the parts whose fingerprint has changed, and copy their rows to `scratch`."""
    store = store_of(settings)
    with closing(Session(scratch, settings.memory_limit, settings.evaluation.timezone)) as session:
        survey = survey_sources(session, settings)
        calendar = survey.rules.calendar
        manifest = store.manifest().under(calendar)
        scope = request.parts(calendar)
        newest = min(survey.timeline.newest, survey.last_over) // calendar.part_length
        due = [part for part in survey.parts if part.key in scope and part.key <= newest]
        if request.every and not calendar.has_dates:
            raise InputError(f"--every {request.every} needs periods that are dates.")
        # Leaving the store alone here keeps it through a source's truncate-and-reload.
        if not due:
            nothing = survey.slots.reason.all()
            raise NothingToScore(
                survey.why_nothing_is_due() if nothing else "No forecast in these dates has an actual."
            )

        def is_current(part: Part) -> bool:
            old = manifest.parts.get(part.key)
            return old is not None and old.fingerprint == part.fingerprint and store.is_whole(old)

        reused = {part.key: manifest.parts[part.key] for part in due if is_current(part)}
        stale = [part for part in due if part.key not in reused]
        dropped = sorted({key for key in manifest.parts if key in scope} - {part.key for part in due})
        batches = 0
        if stale:
            snapshot = take_snapshot(session, survey, stale, scratch, DATES_IN_TASK)
            snapshot.save()
            batches = len(snapshot.batches)
        notes = survey.notes + survey.chronology.stalled_feeds(survey.slots)
        behind = [manifest.parts[part.key] for part in survey.parts if part.key < scope.start and is_current(part)]
        return Plan(survey.rules, notes, list(reused.values()), behind, dropped, batches)
