"""The state that a finished run leaves a workspace in. No gate passes on data that is absent or overdue."""

import datetime
import zoneinfo
from dataclasses import dataclass, replace

from ...reports.index.status import State
from ...reports.summary.data import DateRange
from ...reports.summary.verdicts import GateResult
from ...reports.text.verdicts import gate_sentence
from ..settings import Settings
from ..steps.publish import Published
from ..summary.gates import unchecked
from .overdue import overdue_from


@dataclass(frozen=True, kw_only=True)
class Assessment:
    state: State
    message: str
    published: Published | None
    """Its result has the gates as they stand today. The published files have them as they were."""
    failed_gates: list[GateResult]
    staleness: str | None = None
    overdue_from: datetime.date | None = None


def today_in(settings: Settings) -> datetime.date:
    return datetime.datetime.now(zoneinfo.ZoneInfo(settings.schedule_zone)).date()


def assess(
    settings: Settings, published: Published | None, *, empty: str | None = None, today: datetime.date | None
) -> Assessment:
    """`empty` says why the sources gave nothing to score. With no `today`, as in a backfill, nothing is overdue."""
    if published is None:
        cause = empty or "There is nothing to score."
        gates = [unchecked(gate, settings.evaluation.rank_by, "there is nothing to score") for gate in settings.gates]
        message = "\n".join([cause, *map(untested_line, gates)])
        state: State = "gate_failed" if gates else "stale"
        return Assessment(state=state, message=message, published=None, failed_gates=gates)

    summary = published.result.record
    deadline = overdue_from(summary.window, settings.schedule.overdue_after_days)
    staleness = reason = None
    if empty:
        staleness, reason = empty, "a source gave nothing to score"
    elif today and deadline and today >= deadline:
        reason = f"the data is overdue, and its scores end at {summary.window.last}"
        staleness = f"Newer data has been overdue since {deadline}. The newest scores are of {summary.window.last}."
    # Where gates fail only because the data is late, the state names that cause.
    state = "gate_failed" if not summary.passed or (empty and summary.gates) else "stale" if staleness else "ok"
    if reason:
        summary = summary.model_copy(update={"gates": [_failed(gate, reason) for gate in summary.gates]})
    gates = [gate for gate in summary.gates if gate.status == "failed"]
    lines = [*filter(None, [staleness]), *(f"Gate failed: {gate_sentence(gate, summary)}" for gate in gates)]
    return Assessment(
        state=state,
        message="\n".join(lines) or f"The run succeeded. {dates_sentence(summary.window)}".strip(),
        published=replace(published, result=replace(published.result, record=summary)),
        failed_gates=gates,
        staleness=staleness,
        overdue_from=deadline,
    )


def as_of_today(settings: Settings, published: Published) -> Published:
    """With its gates failed if its data is overdue."""
    return assess(settings, published, today=today_in(settings)).published or published


def untested_line(gate: GateResult) -> str:
    return f"Gate failed: {gate.model} could not be checked, as {gate.reason}."


def _failed(gate: GateResult, reason: str) -> GateResult:
    """A gate that failed on its scores keeps its own reason."""
    return gate if gate.status == "failed" else gate.model_copy(update={"status": "failed", "reason": reason})


def dates_sentence(window: DateRange) -> str:
    return "" if window.last is None else f"Target dates: {window.first} to {window.last}."
