"""Gathers the scores of a window: those that are stored, those just made, and those inherited from format 1."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ...sql.session import Session
from ...sql.store.changes import holding
from ...sql.store.inherited import Succession, can_be_added, settle_succession
from ...sql.store.manifest import Parts, StoredPart
from ..settings import Settings
from ..steps.keep import store_of
from ..steps.plan import plan_window
from ..steps.score import score_here
from .sheets import Holdings, Sheet
from .windows import Request, part_keys


@dataclass(frozen=True, kw_only=True)
class Gathered:
    holdings: Holdings
    sheet: Sheet
    fresh: Parts
    """All that the kept inputs gave, also for dates outside the window."""
    retired: set[int]
    shown: list[StoredPart]
    earlier: list[StoredPart]
    left_out: list[int]
    """The window's inherited parts that cannot be added to the others."""

    @property
    def newest(self) -> int | None:
        return max((part.newest for part in self.shown if part.newest is not None), default=None)

    @property
    def periods(self) -> range:
        """Up to the newest score. Where nothing was scored, the counts still tell why."""
        periods = self.sheet.periods
        return periods if self.newest is None else range(periods.start, min(periods.stop, self.newest + 1))


def gather_window(settings: Settings, holdings: Holdings, request: Request, scratch: Path) -> Gathered:
    """Plan and score a window in this process. Nothing is committed."""
    scratch = Path(tempfile.mkdtemp(dir=scratch))
    sheet = plan_window(settings, holdings, request, scratch)
    with closing(score_here(scratch, sheet.batches, store_of(settings).folder)) as batches:
        scored = [part for parts in batches for part in parts]
    return gather(settings, holdings, request, sheet, scored, scratch)


def gather(
    settings: Settings, holdings: Holdings, request: Request, sheet: Sheet, scored: Sequence[StoredPart], scratch: Path
) -> Gathered:
    calendar = sheet.rules.calendar
    fresh = {
        part.key: part.model_copy(update={"basis": sheet.bases[part.key]}) for part in (*sheet.reused.values(), *scored)
    }
    succession = _succession(settings, holdings, sheet, fresh, scratch)
    parts = dict(sorted((fresh | succession.standing).items()))
    shown = part_keys(sheet.periods, calendar)
    earlier = part_keys(sheet.earlier, calendar) if sheet.earlier else ()
    gathered = Gathered(
        holdings=holdings,
        sheet=sheet,
        fresh=fresh,
        retired=succession.retired,
        shown=[part for key, part in parts.items() if key in shown],
        earlier=[part for key, part in parts.items() if key in earlier and key not in shown],
        left_out=[key for key in sheet.dates if key in shown and key not in parts],
    )
    if gathered.periods == sheet.periods:
        return gathered
    # Only scoring shows that the newest dates have no valid forecast with an actual. The window then ends earlier.
    capped = replace(request, cap=(calendar, gathered.periods.stop - 1))
    if request.cap == capped.cap:
        return gathered
    with_scores = replace(holdings, manifest=holding(holdings.manifest, scored))
    again = gather_window(settings, with_scores, capped, scratch)
    all_rules = sheet.all_rules | again.sheet.all_rules
    return replace(
        again,
        sheet=replace(again.sheet, lane=sheet.lane, all_rules=all_rules, checkpoint=sheet.checkpoint),
        fresh=fresh | again.fresh if again.sheet.lane == sheet.lane else fresh,
        retired=gathered.retired,
    )


def _succession(settings: Settings, holdings: Holdings, sheet: Sheet, fresh: Parts, scratch: Path) -> Succession:
    manifest = holdings.manifest
    rules = {key: manifest.rules[part.rules] for key, part in manifest.inherited.items()}
    inherited = {key: part for key, part in manifest.inherited.items() if rules[key].calendar == sheet.rules.calendar}
    if not inherited:
        return Succession(retired=set(), standing={})
    damaged = {key for key, part in inherited.items() if any(file.name in holdings.damaged for file in part.files)}
    with closing(Session(scratch, settings.memory_limit)) as session:
        return settle_succession(
            session,
            store_of(settings).folder,
            sheet.rules.calendar.part_length,
            inherited=inherited,
            usable={key for key in inherited.keys() - damaged if can_be_added(rules[key], sheet.rules)},
            damaged=damaged,
            fresh=fresh,
            has_history=sheet.has_history,
        )
