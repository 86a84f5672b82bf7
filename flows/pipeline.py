"""Keeps the store in step with the sources, and reports from it. Each step is a plain function."""

from collections.abc import Generator
from concurrent.futures import as_completed
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..metrics.findings import Note
from ..sql.calendar.periods import Calendar, Moment
from ..sql.errors import InputError, NothingToScore
from ..sql.reading.inputs import read
from ..sql.rules import Rules
from ..sql.scores.part_writer import PartWriter
from ..sql.session import Session
from ..sql.snapshot.snapshot import Snapshot
from ..sql.snapshot.staging import take_snapshot
from ..sql.store.store import Store, StoredPart
from ..sql.survey.parts import Part
from ..sql.survey.survey import take_survey
from .progress import announce
from .scoring.engine import score_rows
from .scoring.reduction import Reduction
from .scoring.workers import scoring_pool, start_kernels
from .settings import Settings
from .steps.publish import Published
from .stored_reports import Every, StoredScores, Window, publish_from, store_of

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


@dataclass(frozen=True)
class Outcome:
    published: Published | None
    message: str
    scored: int = 0
    reused: int = 0
    removed: int = 0
    """Each counts parts of the store: target dates."""


def plan_scoring(settings: Settings, request: Request, scratch: Path) -> Plan:
    """Find the parts whose fingerprint has changed, and copy their rows to `scratch`."""
    store = store_of(settings)
    with closing(Session(scratch, settings.memory_limit, settings.evaluation.timezone)) as session:
        survey = take_survey(session, read(session, settings), settings)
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
        batches = len(take_snapshot(session, survey, stale, scratch, DATES_IN_TASK).batches) if stale else 0
        notes = survey.notes + survey.stalled_feeds
        behind = [manifest.parts[part.key] for part in survey.parts if part.key < scope.start and is_current(part)]
        return Plan(survey.rules, notes, list(reused.values()), behind, dropped, batches)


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


class Pipeline:
    """The steps in their order. A subclass may run them elsewhere, as the Prefect flows do."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store: Store = store_of(settings)

    def plan(self, request: Request, scratch: Path) -> Plan:
        return plan_scoring(self.settings, request, scratch)

    def score(self, scratch: Path, batches: int) -> Generator[list[StoredPart], None, None]:
        with scoring_pool() as pool:
            futures = [pool.submit(score_batch, scratch, index, self.store.folder) for index in range(batches)]
            yield from (future.result() for future in as_completed(futures))

    def publish(self, stored: StoredScores, window: Window, scratch: Path) -> Published:
        return publish_from(self.settings, stored, window, scratch)

    def execute(self, request: Request) -> Outcome:
        start_kernels()
        with self.store.lease(60 * self.settings.keep_superseded_minutes) as scratch:
            try:
                return self._execute(request, scratch)
            except NothingToScore as nothing:
                return Outcome(None, f"Nothing to score yet. {nothing}")

    def _execute(self, request: Request, scratch: Path) -> Outcome:
        announce("Reading")
        plan = self.plan(request, scratch)
        scored: list[StoredPart] = []
        announce("Scoring", 0, plan.batches)
        # Each batch is committed as it ends, so an interrupted backfill resumes where it stopped.
        # Closing waits for those under way, which must not outlive their scratch folder.
        with closing(self.score(scratch, plan.batches)) as batches:
            for done, parts in enumerate(batches, 1):
                self.store.commit(plan.rules, plan.notes, parts)
                scored += parts
                announce("Scoring", done, plan.batches)
        self.store.commit(plan.rules, plan.notes, dropped=plan.dropped)
        counts = len(scored), len(plan.reused), len(plan.dropped)
        lines = [
            f"Scored {sum(part.forecasts for part in scored):,} forecasts. "
            + "Target dates: {:,} scored, {:,} reused, {:,} removed.".format(*counts)
        ]

        # The report rests on this run's own parts, whatever another run commits meanwhile.
        stored = StoredScores(plan.rules, plan.notes, plan.reused + scored, plan.behind)
        windows = stored.past_windows(request.every) if request.every else []
        for done, window in enumerate(windows):
            announce("Publishing past reports", done, len(windows))
            try:
                self.publish(stored, window, scratch)
            except InputError as error:
                lines.append(f"No report up to {window.end}: {error}")
        announce("Publishing")
        published = self.publish(stored, request.window, scratch)
        last_scored = max(part.key for part in stored.parts if part.forecasts)
        if blank := sum(part.key > last_scored for part in stored.parts):
            lines.append(
                f"No forecast could be scored on the newest {blank:,} of these dates, so the report ends earlier."
            )
        return Outcome(published, "\n".join(lines), *counts)
