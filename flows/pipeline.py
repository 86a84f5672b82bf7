"""Takes the sources into the store, scores what has changed, and reports. Each step is a plain function."""

import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..sql.errors import InputError
from ..sql.store.changes import Commit, Overtaken, committed, holding, undone
from ..sql.store.manifest import Manifest, StoredPart
from ..sql.store.store import Store
from .progress import announce
from .record.gathering import Gathered, gather, gather_window
from .record.sheets import Holdings, Sheet
from .record.stored_reports import Draft, draft_report, publish_draft
from .record.windows import Request, past_windows
from .scoring.workers import start_kernels
from .settings import Settings
from .steps.keep import minding_kept_rows, store_of
from .steps.plan import Plan, plan_scoring
from .steps.publish import Published
from .steps.score import score_here

_TRIES_WHEN_OVERTAKEN = 5
"""Each time another command has taken in newer rows meanwhile. A try reuses the scores of those before it."""


@dataclass(frozen=True, kw_only=True)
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
    """What the sources have lost."""


class Pipeline:
    """The steps in their order. A subclass may run them elsewhere, as the Prefect flows do."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store: Store = store_of(settings)

    def plan(self, request: Request, scratch: Path) -> Plan:
        return plan_scoring(self.settings, request, scratch)

    def score(self, scratch: Path, batches: int) -> Generator[list[StoredPart], None, None]:
        return score_here(scratch, batches, self.store.folder)

    def publish(self, draft: Draft) -> Published:
        return publish_draft(self.settings, draft)

    def execute(self, request: Request) -> Outcome:
        start_kernels()
        for _ in range(_TRIES_WHEN_OVERTAKEN - 1):
            with suppress(Overtaken):
                return self._execute(request)
        return self._execute(request)

    def _execute(self, request: Request) -> Outcome:
        with self.store.lease(self.settings.keep_superseded_minutes) as scratch:
            announce("Reading")
            plan = self.plan(request, scratch)
            intake, sheet = plan.intake, plan.sheet
            if isinstance(sheet, str):
                self._commit(plan, request, None)
                message = " ".join(["Nothing to score yet.", sheet, *intake.remarks])
                return Outcome(published=None, message=message, new_data=intake.has_news, empty=message)
            with minding_kept_rows(intake):
                scored = self._score(sheet, scratch)
                announce("Publishing")
                gathered = gather(self.settings, plan.holdings, request, sheet, scored, scratch)
                draft = draft_report(self.settings, gathered, scratch)
            # Nothing counts until the report has passed the refusals.
            before, after = self._commit(plan, request, gathered)
            try:
                missed = self._publish_past(Holdings(after, plan.holdings.damaged), request, gathered, scratch)
                published = self.publish(draft)
            except Exception:
                with suppress(OSError):
                    self.store.update(partial(undone, before=before, after=after))
                raise
        outcome = Outcome(
            published=published,
            message="",
            scored=len(scored),
            reused=len(sheet.reused) + sheet.trusted,
            removed=len(before.standing.keys() - after.standing.keys()) if before.current == after.current else 0,
            new_data=intake.has_news,
            empty=intake.empty,
            remarks=intake.remarks,
        )
        return replace(outcome, message="\n".join([*_account(outcome, scored, sheet, gathered), *missed]))

    def _score(self, sheet: Sheet, scratch: Path) -> list[StoredPart]:
        scored: list[StoredPart] = []
        announce("Scoring", 0, sheet.batches)
        # Each batch is noted as it ends, so an interrupted backfill resumes where it stopped.
        # Closing waits for those under way, which must not outlive their scratch folder.
        with closing(self.score(scratch, sheet.batches)) as batches:
            for done, parts in enumerate(batches, 1):
                if sheet.batches > 1:
                    self.store.update(partial(holding, parts=parts))
                scored += parts
                announce("Scoring", done, sheet.batches)
        return scored

    def _commit(self, plan: Plan, request: Request, gathered: Gathered | None) -> tuple[Manifest, Manifest]:
        commit = Commit(
            base=plan.base.archive.revision,
            archive=plan.intake.archive,
            damaged=plan.holdings.damaged,
            checked_ns=time.time_ns(),
        )
        if gathered:
            commit = replace(
                commit,
                lane=gathered.sheet.lane,
                leads=request.is_run,
                parts=list(gathered.fresh.values()),
                rules=gathered.sheet.all_rules,
                checkpoint=gathered.sheet.checkpoint,
                retired=gathered.retired,
            )
        return self.store.update(partial(committed, commit=commit))

    def _publish_past(self, holdings: Holdings, request: Request, gathered: Gathered, scratch: Path) -> list[str]:
        """Returns why any could not be made."""
        newest = [part.newest for part in gathered.shown if part.newest is not None]
        windows, missed = past_windows(self.settings, request, gathered.sheet.rules.calendar, newest), []
        for done, window in enumerate(windows):
            announce("Publishing past reports", done, len(windows))
            try:
                past = gather_window(self.settings, holdings, Request(window), scratch)
                self.publish(draft_report(self.settings, past, scratch))
            except InputError as error:
                missed.append(f"No report up to {window.end}: {error}")
        return missed


def _account(outcome: Outcome, scored: list[StoredPart], sheet: Sheet, gathered: Gathered) -> list[str]:
    lines = [
        f"Scored {sum(part.forecasts for part in scored):,} forecasts. "
        f"Target dates: {outcome.scored:,} scored, {outcome.reused:,} reused, {outcome.removed:,} removed.",
        *filter(None, [outcome.empty]),
        *outcome.remarks,
    ]
    last = (gathered.periods.stop - 1) // sheet.rules.calendar.part_length
    if blank := sum(key > last for key in sheet.due):
        lines.append(f"No forecast could be scored on the newest {blank:,} of these dates, so the report ends earlier.")
    return lines
