"""The totals step: each total is derived from the window's rows, scored, and added to the summary."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ...reports.summary.verdicts import GateResult
from ...sql.derive.levels import Levels
from ...sql.derive.spans import first_needed
from ...sql.errors import listed
from ...sql.session import Session
from ...sql.snapshot.snapshot import Snapshot
from ...sql.snapshot.staging import take_snapshot
from ...sql.survey.survey import Survey
from ..gate_settings import Gate
from ..progress import announce
from ..result import Result
from ..settings import Settings
from ..summary.gates import unchecked
from ..totals.coherence import StagedLevel
from ..totals.evaluation import Evaluated, Evaluator, StagedTotals
from .summarise import Scope


def _looking_back(settings: Settings) -> set[str]:
    """The totals that a gate compares with the window before."""
    return {gate.total for gate in settings.gates if gate.total and gate.not_worse_than_before}


def periods_needed(survey: Survey, settings: Settings, window: range) -> range:
    """The periods whose forecasts the totals of a window add up. `survey` is that of the window itself."""
    start = max(window.start - len(window) * bool(_looking_back(settings)), survey.timeline.first)
    first = first_needed(settings.totals, survey.rules.calendar, survey.slots, start)
    return range(min(first, window.start), window.stop)


def stage_totals(session: Session, levels: Levels, scratch: Path, bottom: Snapshot | None = None) -> StagedTotals:
    """Pass `bottom` if there is a snapshot of all the bottom level's parts and their whole history already."""
    if not levels.has_totals:
        return StagedTotals()

    def snapshot_of(survey: Survey) -> Snapshot:
        folder = Path(tempfile.mkdtemp(prefix="level-", dir=scratch))
        return take_snapshot(session, survey, folder)

    return StagedTotals(
        bottom=bottom or snapshot_of(levels.bottom),
        id_columns=next(iter(levels.bottom.reading.id_columns), []),
        sent=[StagedLevel(name=each.name, snapshot=snapshot_of(each.survey), parts=each.parts) for each in levels.sent],
    )


def without_total_gates(settings: Settings) -> Settings:
    """For the summary of the bottom level."""
    return settings.model_copy(update={"gates": [gate for gate in settings.gates if gate.total is None]})


def add_totals(
    result: Result, staged: StagedTotals, scope: Scope, settings: Settings, periods: range | None = None
) -> Result:
    """`result` is the bottom level's. A total belongs to `periods` if its last period does."""
    bottom = result.record
    found: dict[str, Evaluated] = {}
    longer: dict[str, Evaluated] = {}
    if staged.bottom:
        announce("Adding up")
        evaluator = Evaluator(staged, bottom, scope, settings)
        with tempfile.TemporaryDirectory(dir=staged.bottom.folder, ignore_cleanup_errors=True) as folder:
            found = evaluator.evaluate(periods, Path(folder, "window"))
            if periods and (names := _looking_back(settings)):
                both = range(periods.start - scope.window, periods.stop)
                longer = evaluator.evaluate(both, Path(folder, "both"), names)

    def outcome(number: int, gate: Gate) -> GateResult:
        place = sum(other.total == gate.total for other in settings.gates[:number])
        if gate.total is None:
            return bottom.gates[place]
        if total := (longer if longer and gate.not_worse_than_before else found).get(gate.total):
            return total.gates[place]
        known = f"there are {listed(list(found), 12)}" if found else "there is none"
        return unchecked(gate, bottom.verdicts[0].metric, f"no total has that name, and {known}")

    gates = [outcome(*each) for each in enumerate(settings.gates)]
    entries = [each.entry for each in found.values()]
    return replace(result, record=bottom.model_copy(update={"totals": entries, "gates": gates}))
