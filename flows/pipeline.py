"""Keeps the store in step with the sources, and reports from it. Each step is a plain function."""

from collections.abc import Generator
from concurrent.futures import as_completed
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..sql.errors import InputError, NothingToScore
from ..sql.store.store import Store, StoredPart
from .progress import announce
from .scoring.workers import scoring_pool, start_kernels
from .settings import Settings
from .steps.plan import Plan, Request, plan_scoring
from .steps.publish import Published
from .steps.score import score_batch
from .stored_reports import StoredScores, Window, publish_from, store_of


@dataclass(frozen=True)
class Outcome:
    published: Published | None
    message: str
    scored: int = 0
    reused: int = 0
    removed: int = 0
    """Each counts parts of the store: target dates."""
    new_data: bool = False
    empty: str | None = None
    """Why the sources gave nothing to score."""
    remarks: tuple[str, ...] = ()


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
                message = f"Nothing to score yet. {nothing}"
                return Outcome(None, message, empty=message)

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
        return Outcome(published, "\n".join(lines), *counts, new_data=bool(scored))
