"""Reports made from the store alone."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...metrics.findings import ALL, Note, NoteKind
from ...sql.errors import InputError
from ...sql.scores.reader import ScoreReader
from ...sql.scores.stored import open_stored
from ...sql.session import Session
from ...sql.snapshot.past import read_sales
from ...sql.store.changes import with_archive
from ..result import Result
from ..scoring.workers import start_kernels
from ..settings import Settings, settings_from
from ..steps.keep import store_of
from ..steps.publish import Published, publish
from ..steps.summarise import Scope, summarise
from ..steps.totals import add_totals, without_total_gates
from .gathering import Gathered, gather_window
from .sheets import Holdings, open_kept
from .windows import Request, Window, ending_at, part_keys


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A report that has passed the refusals."""

    result: Result
    usual: bool
    chosen: bool
    newest: int | None
    fingerprints: set[str]


def _concerns(note: Note, last: int) -> bool:
    """A feed that stopped long after a window is no news in its report."""
    period = note.period
    return not isinstance(period, int) or period <= last


@contextmanager
def _opened(settings: Settings, gathered: Gathered, scratch: Path) -> Iterator[tuple[ScoreReader, Scope]]:
    sheet, periods = gathered.sheet, gathered.periods
    rules, calendar = sheet.rules, sheet.rules.calendar
    notes = [note for note in sheet.notes if _concerns(note, periods.stop - 1 + calendar.week)]
    if left_out := gathered.left_out:
        since = calendar.name(left_out[0] * calendar.part_length)
        if not gathered.shown:
            raise InputError(f"The scores from {since} on are damaged, and their inputs were not kept. Restore them.")
        notes.append(Note(kind=NoteKind.INHERITED_LEFT_OUT, what=since, n=len(left_out)))
    if any(gate.segment not in (ALL, *rules.segments) for gate in settings.gates if not gate.total):
        raise InputError("A gate names a segment that these dates lack, and their inputs were not kept.")
    fingerprints = [part.fingerprint for part in gathered.shown]
    # Inherited scores cannot be made again without the other models, so those are left out of their sums.
    inherited = [part for part in gathered.shown if part != gathered.fresh.get(part.key)]
    models = settings.evaluation.models if inherited and settings.evaluation.models else None
    scope = Scope(rules=rules, notes=notes, fingerprints=fingerprints, window=sheet.length, models=models)
    files = store_of(settings).score_files(gathered.shown, gathered.earlier)
    with closing(Session(scratch, settings.memory_limit, settings.evaluation.timezone)) as session:
        if survey := sheet.survey:
            reading = open_kept(session, settings, gathered.holdings).outcomes
            files = replace(files, read_sales=partial(read_sales, session, replace(survey, reading=reading), scratch))
        yield open_stored(session, files, settings.evaluation, periods, scratch), scope


def draft_report(settings: Settings, gathered: Gathered, scratch: Path, *, chosen: bool = False) -> Draft:
    with _opened(settings, gathered, scratch) as (reader, scope):
        result = summarise(reader, scope, without_total_gates(settings))
    result = add_totals(result, gathered.sheet.totals, scope, settings, gathered.periods)
    calendar, periods = gathered.sheet.rules.calendar, gathered.periods
    usual_periods = ending_at(periods.stop - 1, settings, Request(), calendar)

    def dates_in(window: range) -> list[int]:
        return [key for key in gathered.sheet.dates if key in part_keys(window, calendar)]

    return Draft(
        result=result,
        usual=not chosen and dates_in(periods) == dates_in(usual_periods),
        chosen=chosen,
        newest=gathered.newest,
        fingerprints={part.fingerprint for part in gathered.shown},
    )


def publish_draft(settings: Settings, draft: Draft) -> Published:
    def is_current() -> bool:
        manifest = store_of(settings).manifest()
        parts = (*manifest.lanes.get(manifest.current or "", {}).values(), *manifest.inherited.values())
        stored = {part.fingerprint for part in parts}
        return draft.newest == manifest.newest_score and draft.fingerprints <= stored

    shelf = settings.workspace / "reports"
    return publish(draft.result, shelf, usual=draft.usual, chosen=draft.chosen, is_current=is_current)


def has_store(settings: Settings) -> bool:
    manifest = store_of(settings).manifest()
    return bool(manifest.archive.feeds or manifest.inherited)


def require_store(settings: Settings) -> None:
    if not has_store(settings):
        raise InputError(f"There is no store in {store_of(settings).folder} yet. Run `scorecast run` first.")


@contextmanager
def _gathered(settings: Settings, window: Window) -> Iterator[tuple[Gathered, Path]]:
    store = store_of(settings)
    require_store(settings)
    start_kernels()
    with store.lease(settings.keep_superseded_minutes) as scratch:
        manifest = store.manifest()
        damaged, cap = store.damaged(manifest), None
        if window.end is None and (newest := manifest.newest_score) is not None:
            cap = manifest.rules[next(iter(manifest.standing.values())).rules].calendar, newest
        holdings = Holdings(with_archive(manifest, manifest.archive, damaged), damaged)
        yield gather_window(settings, holdings, Request(window, cap=cap), scratch), scratch


@contextmanager
def reporting(settings: Settings, window: Window, **choices: object) -> Iterator[Published]:
    """Publish a report without reading the sources or changing the store. Its single scores last within the block.

    `choices` are keys of [evaluation] that hold for this report alone.
    """
    if choices := {key: value for key, value in choices.items() if value}:
        given = {key: getattr(settings.evaluation, key) for key in settings.evaluation.model_fields_set}
        settings = settings_from(dict(settings) | {"evaluation": given | choices}, "The options")
    with _gathered(settings, window) as (gathered, scratch):
        yield publish_draft(settings, draft_report(settings, gathered, scratch, chosen=bool(choices)))


@contextmanager
def stored_scores(settings: Settings) -> Iterator[tuple[ScoreReader, Scope]]:
    """The scores that `report` would publish."""
    with _gathered(settings, Window()) as (gathered, scratch), _opened(settings, gathered, scratch) as opened:
        yield opened
