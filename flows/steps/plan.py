"""The plan step: which target dates need scoring, and in which batches."""

import shutil
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...sql.calendar.periods import Calendar
from ...sql.derive.levels import Levels, split_levels
from ...sql.errors import InputError, NothingToScore
from ...sql.reading.chosen_models import model_names
from ...sql.rules import Rules
from ...sql.session import Session
from ...sql.snapshot.staging import begin_snapshot
from ...sql.store.archive import digest_of
from ...sql.store.changes import with_archive
from ...sql.store.checkpoints import Past
from ...sql.store.intake import Intake
from ...sql.store.kept_batches import leave_for_workers
from ...sql.store.kept_inputs import KeptInputs
from ...sql.store.manifest import Manifest, Parts
from ...sql.survey.survey import Known, Survey, take_survey
from ..record.sheets import Holdings, Sheet, inherited_periods, inherited_sheet, look_back, open_kept
from ..record.windows import Frame, Request, find_frame, part_keys
from ..settings import Settings
from ..totals.evaluation import StagedTotals
from .keep import keep_source, minding_kept_rows, store_of
from .totals import periods_needed, stage_totals

DATES_IN_TASK = 7
"""Where they are large. A task is the unit of retrying and resuming."""
SNAPSHOTS = "snapshots"
"""The folder in the scratch that has one for each snapshot, named by the number of its first batch."""
_RULES_OF_A_WINDOW = {"levels", "points_as_means"}
"""These follow from the forecasts at hand, so a change in them is no reason to score older dates again."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    base: Manifest
    intake: Intake
    holdings: Holdings
    sheet: Sheet | str
    """Or why there is nothing to score."""


def plan_scoring(settings: Settings, request: Request, scratch: Path) -> Plan:
    """Take in the source, find the parts whose fingerprint has changed, and plan their batches in `scratch`."""
    store = store_of(settings)
    manifest = store.manifest()
    damaged = store.damaged(manifest)
    intake = Intake(archive=manifest.archive)
    if request.reads_sources:
        intake = keep_source(settings, request, manifest.archive, damaged, scratch)
    holdings = Holdings(with_archive(manifest, intake.archive, damaged), damaged)
    sheet: Sheet | str
    try:
        with minding_kept_rows(intake):
            sheet = plan_window(settings, holdings, request, scratch, with_older=request.is_run)
    except NothingToScore as nothing:
        sheet = str(nothing)
    return Plan(base=manifest, intake=intake, holdings=holdings, sheet=sheet)


def plan_window(
    settings: Settings, holdings: Holdings, request: Request, scratch: Path, *, with_older: bool = False
) -> Sheet:
    """From the store alone. `with_older` also brings the dates before the window up to date."""
    manifest = holdings.manifest
    shutil.rmtree(scratch / SNAPSHOTS, ignore_errors=True)
    try:
        with closing(Session(scratch, settings.memory_limit, settings.evaluation.timezone)) as session:
            kept = open_kept(session, settings, holdings)
            if settings.evaluation.models and not manifest.inherited and (present := kept.models):
                model_names(settings.evaluation.models, present)
            frame = find_frame(kept, settings, request, partial(inherited_periods, manifest))
            if request.every and not frame.chronology.calendar.has_dates:
                raise InputError(f"--every {request.every} needs periods that are dates.")
            return _Planner(settings, manifest, kept, frame, scratch).plan(with_older)
    except NothingToScore:
        if sheet := inherited_sheet(settings, manifest, request):
            return sheet
        raise


def _lane(calendar: Calendar, table: str) -> str:
    """The same wherever a part's key means the same. A fiscal calendar's anchor moves with the dates that it knows."""
    anchor = calendar.seconds if calendar.starts else calendar.anchor
    return digest_of(calendar.grain, anchor, calendar.shift, calendar.label, table)


def _terms(survey: Survey) -> str:
    return digest_of(survey.rules.model_dump_json(exclude=_RULES_OF_A_WINDOW), survey.meaning)


class _Planner:
    def __init__(self, settings: Settings, manifest: Manifest, kept: KeptInputs, frame: Frame, scratch: Path) -> None:
        self._settings, self._manifest, self._scratch = settings, manifest, scratch
        self._kept, self._frame, self._session = kept, frame, kept.files.session
        self._past = Past(kept, frame.chronology, manifest.checkpoint)
        self._calendar = frame.chronology.calendar
        self._inherited = inherited_periods(manifest, self._calendar)
        self._scored = {part.fingerprint: part for part in manifest.parts}
        self._reused: Parts = {}
        self._rules: dict[str, Rules] = {}
        self._has_history: set[int] = set()
        self._batches = 0

    def plan(self, with_older: bool) -> Sheet:
        kept, frame, calendar = self._kept, self._frame, self._calendar
        shown = part_keys(frame.periods, calendar)
        if not len(groups := self._groups(shown)):
            raise NothingToScore("No forecast in these dates has an actual.")
        whole = self._whole_survey(groups)
        if with_older:
            self._past.advance(whole, _terms(whole), self._scratch)
        levels = split_levels(self._session, whole, self._settings)
        survey = levels.bottom
        self._stage(survey)
        length, earlier = look_back(self._settings, calendar, frame.periods)
        before = part_keys(earlier, calendar).start if earlier else shown.start
        self._stage_behind(range(before, shown.start), survey.rules)
        lane, bases = _lane(calendar, kept.forecasts.id), self._bases(survey)
        older = {key: basis for key, basis in bases.items() if with_older and key < before}
        trusted = self._stage_older(older, self._manifest.lanes.get(lane, {}))
        stalled = frame.chronology.stalled_feeds(frame.chronology.slots_of(kept.of_models(frame.models))[0])
        return Sheet(
            rules=survey.rules,
            notes=[*survey.notes, *stalled],
            periods=frame.periods,
            length=length,
            earlier=earlier,
            dates=sorted({*bases, *(period // calendar.part_length for period in self._inherited)}),
            due=frame.due.tolist(),
            lane=lane,
            survey=survey,
            bases=bases,
            reused=self._reused,
            trusted=trusted,
            has_history=self._has_history,
            all_rules=self._rules,
            checkpoint=self._past.checkpoint,
            totals=self._stage_totals(levels),
            batches=self._batches,
        )

    def _bases(self, survey: Survey) -> dict[int, str]:
        """For each part, a digest that needs no row to be read, and changes whenever its fingerprint may."""
        keys, tables = np.unique(self._frame.keys), sorted(self._kept.feed.tables.values())
        terms = digest_of(_terms(survey), tables)
        revisions = self._kept.revisions(self._frame.chronology, keys)
        return {key: f"{terms} {revision}" for key, revision in zip(keys.tolist(), revisions.tolist(), strict=True)}

    def _groups(self, keys: range) -> pa.Table:
        return self._kept.groups.filter((self._frame.keys >= keys.start) & (self._frame.keys < keys.stop))

    def _whole_survey(self, groups: pa.Table, rules: Rules | None = None) -> Survey:
        reading = self._kept.reading(groups)
        known = Known(groups=groups, chronology=self._frame.chronology, naming=self._past.naming(reading), rules=rules)
        return take_survey(self._session, reading, self._settings, known)

    def _survey(self, groups: pa.Table, rules: Rules | None) -> Levels:
        return split_levels(self._session, self._whole_survey(groups, rules), self._settings)

    def _stage_totals(self, levels: Levels) -> StagedTotals:
        """Totals have no files in the store. They are added up from the kept rows for each report."""
        if not levels.has_totals:
            return StagedTotals()
        periods = periods_needed(levels.bottom, self._settings, self._frame.periods)
        groups = self._groups(part_keys(periods, self._calendar)).filter(pc.field("model").isin(levels.bottom.models))
        if len(groups) > len(levels.bottom.groups):
            levels = self._survey(groups, levels.bottom.rules)
        return stage_totals(self._session, levels, self._scratch)

    def _stage_older(self, bases: dict[int, str], stored: Parts) -> int:
        """Returns how many of these parts need no look."""
        stale = [key for key, basis in bases.items() if key not in stored or stored[key].basis != basis]
        keys = range(stale[0], stale[-1] + 1) if stale else range(0)
        self._stage_behind(keys, None)
        return sum(key not in keys for key in bases)

    def _stage_behind(self, keys: range, rules: Rules | None) -> None:
        """Dates before the window have no say in its report, so one that cannot be surveyed does not stop it."""
        groups, survey = self._groups(keys), None
        for model in {*pc.unique(groups["model"]).to_pylist()} - self._frame.models:
            if not self._shares_periods(model):
                groups = groups.filter(pc.field("model") != model)
        if len(groups):
            with suppress(InputError):
                survey = self._survey(groups, rules).bottom
        if survey:
            self._stage(survey)

    def _shares_periods(self, model: str) -> bool:
        with suppress(InputError):
            return self._kept.chronology({model, *self._frame.models}).calendar.same_periods(self._calendar)
        return False

    def _stage(self, survey: Survey) -> None:
        self._rules[survey.rules.digest] = survey.rules
        oldest_inherited = min(self._inherited, default=None)
        for part in survey.parts:
            if part.fingerprint in self._scored:
                self._reused[part.key] = self._scored[part.fingerprint]
            if oldest_inherited is not None:
                looks_back_to = survey.slots.history_end[part.slots].min() - self._calendar.window + 1
                if survey.timeline.first <= max(looks_back_to, oldest_inherited):
                    self._has_history.add(part.key)
        if stale := [part for part in survey.parts if part.key not in self._reused]:
            folder = self._scratch / SNAPSHOTS / str(self._batches)
            history_end = min(int(survey.slots.history_end[part.slots].min()) for part in stale)
            carried = self._past.scales(_terms(survey), history_end)
            snapshot = begin_snapshot(self._session, survey, stale, folder, DATES_IN_TASK, carried)
            leave_for_workers(snapshot, survey, self._kept)
            self._batches += len(snapshot.batches)
