"""A window of the store, and the parts that its report needs."""

from dataclasses import dataclass, field

from ...metrics.findings import Note
from ...sql.calendar.periods import Calendar
from ...sql.errors import InputError, NothingToScore
from ...sql.rules import Rules
from ...sql.session import Session
from ...sql.store.kept import KeptFiles
from ...sql.store.kept_inputs import KeptInputs
from ...sql.store.manifest import Checkpoint, Manifest, Parts
from ...sql.store.meanings import settings_digest
from ...sql.survey.survey import Survey
from ..settings import Settings
from ..steps.keep import store_of
from ..totals.evaluation import StagedTotals
from .windows import ENDLESS, Request, ending_at, part_keys


@dataclass(frozen=True)
class Holdings:
    """What a command works on: the store as it found it, with whatever it has taken in since."""

    manifest: Manifest
    damaged: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Sheet:
    rules: Rules
    notes: list[Note]
    periods: range
    length: int
    """The periods that a gate compares with as many before them."""
    earlier: range
    """Those before the window that such a gate needs."""
    dates: list[int]
    """The parts that have forecasts or scores, in the window or not."""
    due: list[int]
    """Those that the request covers and whose actuals should have come."""
    lane: str | None = None
    """None where the window has only inherited scores, and so none of what follows."""
    survey: Survey | None = None
    bases: dict[int, str] = field(default_factory=dict)
    reused: Parts = field(default_factory=dict)
    trusted: int = 0
    """How many older dates were not looked at, as nothing that they rest on has changed."""
    has_history: set[int] = field(default_factory=set)
    """The parts whose kept history reaches as far back as that of inherited ones did."""
    all_rules: dict[str, Rules] = field(default_factory=dict)
    checkpoint: Checkpoint | None = None
    totals: StagedTotals = field(default_factory=StagedTotals)
    batches: int = 0


def open_kept(session: Session, settings: Settings, holdings: Holdings) -> KeptInputs:
    archive = holdings.manifest.archive
    if not (feed := archive.feed(settings_digest(settings))):
        raise NothingToScore("The store holds no scores for these dates. Run `scorecast run` or `backfill` first.")
    return KeptInputs(KeptFiles(session, store_of(settings).folder, holdings.damaged), archive, feed, settings)


def look_back(settings: Settings, calendar: Calendar, periods: range) -> tuple[int, range]:
    """A sheet's `length` and `earlier`."""
    length = len(periods) if len(periods) < ENDLESS else calendar.window
    looks_back = any(gate.not_worse_than_before and not gate.total for gate in settings.gates)
    return length, range(periods.stop - 2 * length if looks_back else periods.start, periods.start)


def inherited_periods(manifest: Manifest, calendar: Calendar) -> list[int]:
    """The newest period of each inherited part that has scores."""
    parts = [part for part in manifest.inherited.values() if manifest.rules[part.rules].calendar == calendar]
    return [part.newest for part in parts if part.newest is not None]


def inherited_sheet(settings: Settings, manifest: Manifest, request: Request) -> Sheet | None:
    """Without kept inputs, scores are reported under the rules that they were made with."""
    if not manifest.inherited:
        return None
    calendar = manifest.rules[next(iter(manifest.inherited.values())).rules].calendar
    first, last = request.periods(calendar)
    keys = part_keys(range(first, last + 1), calendar)
    parts = [part for key, part in sorted(manifest.inherited.items()) if key in keys and part.newest is not None]
    if not parts:
        return None
    if settings.evaluation.horizons or settings.evaluation.only:
        raise InputError("`horizons` and `only` need the forecasts of these dates, and only their scores were kept.")
    periods = ending_at(min(last, parts[-1].newest or 0), settings, request, calendar)
    length, earlier = look_back(settings, calendar, periods)
    return Sheet(
        rules=manifest.rules[parts[-1].rules],
        notes=manifest.inherited_notes,
        periods=periods,
        length=length,
        earlier=earlier,
        dates=sorted(manifest.inherited),
        due=[part.key for part in parts],
    )
