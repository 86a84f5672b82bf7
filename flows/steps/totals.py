"""The totals step: each total is derived from the window's rows, scored, and added to the summary."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from ...reports.summary import Summary
from ...reports.summary.totals import TotalScores
from ...reports.summary.verdicts import GateResult
from ...sql.derive.levels import Levels
from ...sql.derive.spans import first_needed
from ...sql.derive.spec import Total, UpTo
from ...sql.errors import InputError, listed
from ...sql.session import Session
from ...sql.snapshot.snapshot import Snapshot
from ...sql.snapshot.staging import take_snapshot
from ...sql.survey.survey import Survey
from ..gate_settings import Gate
from ..progress import announce
from ..result import Result
from ..scoring.workers import scoring_pool
from ..settings import Settings
from ..totals.derived import Derived
from ..totals.deriving import Source, derive
from ..totals.summary import summarise_total, unchecked, why_empty, with_derivation, with_scores
from .summarise import Scope

Scored = tuple[TotalScores, list[GateResult]]


@dataclass(frozen=True, kw_only=True)
class StagedTotals:
    """All that totals need, so that the sources can be let go."""

    bottom: Snapshot | None = None
    id_columns: Sequence[str] = ()
    sent: list[object] = field(default_factory=list)


def periods_needed(survey: Survey, settings: Settings, window: range) -> range:
    """The periods whose forecasts the totals of a window add up. `survey` is that of the window itself."""
    looks_back = any(gate.total and gate.not_worse_than_before for gate in settings.gates)
    start = window.start - len(window) * looks_back
    return range(first_needed(settings.totals, survey.rules.calendar, survey.slots, start), window.stop)


def stage_totals(session: Session, levels: Levels, scratch: Path, bottom: Snapshot | None = None) -> StagedTotals:
    """Pass `bottom` if there is a snapshot of all the bottom level's parts and their whole history already."""
    if not levels.has_totals:
        return StagedTotals()

    def snapshot_of(survey: Survey) -> Snapshot:
        folder = Path(tempfile.mkdtemp(prefix="level-", dir=scratch))
        return take_snapshot(session, survey, survey.parts, folder, together=len(survey.parts))

    return StagedTotals(
        bottom=bottom or snapshot_of(levels.bottom),
        id_columns=next(iter(levels.bottom.reading.id_columns), []),
    )


def without_total_gates(settings: Settings) -> Settings:
    """For the summary of the bottom level."""
    return settings.model_copy(update={"gates": [gate for gate in settings.gates if gate.total is None]})


def add_totals(
    result: Result, staged: StagedTotals, scope: Scope, settings: Settings, periods: range | None = None
) -> Result:
    """`result` is the bottom level's. A total belongs to `periods` if its last period does."""
    bottom, entries, checked = result.record, [], {}
    if staged.bottom:
        announce("Adding up")
        with tempfile.TemporaryDirectory(dir=staged.bottom.folder, ignore_cleanup_errors=True) as folder:
            for entry, gates in _Totals(staged, bottom, scope, settings).scored(periods, Path(folder)):
                entries.append(entry)
                checked[entry.name] = iter(gates)
    if not entries and all(gate.total is None for gate in settings.gates):
        return result
    own, known = iter(bottom.gates), f"there are {listed(list(checked), 12)}" if checked else "there is none"
    gates = [
        next(own if gate.total is None else checked[gate.total])
        if gate.total in (None, *checked)
        else unchecked(gate, bottom.verdicts[0].metric, f"no total has that name, and {known}")
        for gate in settings.gates
    ]
    return replace(result, record=bottom.model_copy(update={"totals": entries, "gates": gates}))


class _Totals:
    def __init__(self, staged: StagedTotals, bottom: Summary, scope: Scope, settings: Settings) -> None:
        assert staged.bottom
        self._parts, self._staged, self._bottom, self._settings = staged.bottom, staged, bottom, settings
        self._scope = replace(scope, models=scope.models and [facts.model for facts in bottom.models])

    def scored(self, periods: range | None, folder: Path) -> list[Scored]:
        found = self._scored(self._settings.totals, periods, folder / "window")
        looking_back = {gate.total for gate in self._settings.gates if gate.not_worse_than_before}
        if periods and (again := [total for total in self._settings.totals if total.title in looking_back]):
            longer = self._scored(again, range(periods.start - self._scope.window, periods.stop), folder / "longer")
            for name, (_, gates) in longer.items():
                found[name][1][:] = [
                    new if new.not_worse_than_before else old for old, new in zip(found[name][1], gates, strict=True)
                ]
        return list(found.values())

    def _scored(self, totals: Sequence[Total], periods: range | None, folder: Path) -> dict[str, Scored]:
        ranked = np.isin(self._parts.models, [row.model for row in self._bottom.scores])
        source = Source(snapshot=self._parts, id_columns=self._staged.id_columns, ranked=ranked, periods=periods)
        derived = derive(source, totals, folder)
        work: dict[str, Callable[[], Scored]] = {
            total.title: partial(self._of_derived, total, derived[total.title]) for total in totals
        }
        with scoring_pool() as pool:
            return dict(zip(work, pool.map(lambda job: job(), work.values()), strict=True))

    def _of_derived(self, total: Total, derived: Derived) -> Scored:
        horizons = f"up to {total.horizons.up_to}" if isinstance(total.horizons, UpTo) else total.horizons
        entry = TotalScores(name=total.title, by=total.by, period=total.period, horizons=horizons)
        entry, gates = self._summarised(entry, derived.snapshot or why_empty(derived))
        return with_derivation(entry, derived, self._parts.models, self._bottom), gates

    def _summarised(self, entry: TotalScores, snapshot: Snapshot | str) -> Scored:
        """A total that cannot be scored says why, and does not take the rest of the report with it."""
        gates: list[Gate] = [gate for gate in self._settings.gates if gate.total == entry.name]
        if isinstance(snapshot, Snapshot):
            try:
                summary = summarise_total(snapshot, self._scope, self._settings, gates)
                return with_scores(entry, summary), list(summary.gates)
            except InputError as error:
                snapshot = str(error)
        metric = self._bottom.verdicts[0].metric
        failed = [unchecked(gate, metric, "nothing could be scored in that total") for gate in gates]
        return entry.model_copy(update={"reason": snapshot}), failed
