"""Checks the user's gates. Each uses all the rows of the models that it names, whatever others made."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...metrics.catalog import Metric
from ...metrics.catalog.sums import ACTUAL, N
from ...metrics.findings import Note, NoteKind
from ...metrics.ranking.common_rows import FULL_SHARE
from ...metrics.ranking.contest import Contest, skill
from ...metrics.ranking.doubts import DoubtKind, in_doubt
from ...metrics.ranking.evidence import FALSE_WINNER_RATE, beyond_own_variation, surely_rose
from ...reports.summary.verdicts import GateResult
from ..gate_settings import Gate
from .contests import clusters_of
from .judging import Judged
from .omissions import omits_much

_TAIL = FALSE_WINNER_RATE / 2
_MIN_PERIODS = 3
"""In each window: fewer give no interval over time."""
_STOPPED = {NoteKind.FORECASTS_STOPPED: "forecasts", NoteKind.ACTUALS_STOPPED: "actuals"}


@dataclass(frozen=True)
class _Outcome:
    status: Literal["passed", "failed", "skipped"]
    value: float = math.nan
    worse_by: float = math.nan
    reason: str | None = None
    n: int | None = None


@dataclass(frozen=True, kw_only=True)
class Gatekeeper:
    judged: Judged
    notes: Sequence[Note]
    tolerance: float
    window: int
    """The length in periods of the two windows that `not_worse_than_before` compares."""
    filtered: bool
    """Whether the user chose the models."""

    def check(self, gate: Gate) -> GateResult:
        metric = gate.metric or self.judged.comparison.metric.name
        return GateResult.model_validate(dict(gate) | {"metric": metric} | vars(self._outcome(gate)))

    def _outcome(self, gate: Gate) -> _Outcome:
        comparison, named = self.judged.comparison, [name for name in (gate.model, gate.other) if name is not None]
        if absent := [model for model in named if model not in comparison.models]:
            reason = f"{absent[0]} has no forecasts in this report"
            return _Outcome("skipped" if self.filtered else "failed", reason=reason)
        if gate.model in comparison.apart:
            return _Outcome("failed", reason=f"{gate.model} made too few of the forecasts to be compared")
        if (own := self.judged.on_rows_of(*named)) is None:
            return _Outcome("failed", reason="the two share no forecast with an actual")
        row = next((row for row in own.scores if (row.model, row.segment) == (gate.model, gate.segment)), None)
        if row is None:
            return _Outcome("failed", reason="the segment is empty")
        contest = own.contests[gate.segment].among(named)
        if gate.metric:
            outcome = _within_bounds(gate, comparison.catalog[gate.metric], row[gate.metric])
        else:
            outcome = self._against_before(gate) if gate.other is None else self._against_other(gate, contest)
        if fault := self._staleness(gate.model) or self._doubt(gate, own, contest):
            outcome = replace(outcome, status="failed", reason=fault)
        return outcome if own is self.judged or gate.not_worse_than_before else replace(outcome, n=row.n)

    def _staleness(self, model: str) -> str | None:
        for note in self.notes:
            if note.kind in _STOPPED:
                return f"the data is stale, as the {_STOPPED[note.kind]} end at {note.what}"
        comparison = self.judged.comparison
        own, calendar = comparison.made_by(model), comparison.rules.calendar
        newest = max(pattern.newest for pattern in own)
        origins_behind = max(each.last_origin for each in comparison.patterns) - max(each.last_origin for each in own)
        if min(comparison.newest - newest, origins_behind) > calendar.week:
            return f"the forecasts of {model} are stale, as they end at {calendar.name(newest)}"
        return None

    def _doubt(self, gate: Gate, own: Judged, contest: Contest) -> str | None:
        """A model that is tested alone has no lead to explain, so the sales at stake decide."""
        alone, flaws = gate.other is None, own.finder.doubts(gate.segment, contest)
        others = [doubt for doubt in self.judged.doubts.get(gate.segment, ()) if doubt.favours != "omitting"]
        kinds = [doubt.kind for doubt in (*others, *flaws) if doubt.explains_lead]
        kinds += [doubt.kind for doubt in flaws if alone and not doubt.accepted and doubt.at_stake > 1 - FULL_SHARE]
        may_omit = DoubtKind.OMITTED_FORECASTS in own.finder.accepted
        if not may_omit and omits_much(self.judged.comparison, gate.model, gate.segment):
            kinds.append(DoubtKind.OMITTED_FORECASTS)
        return in_doubt(kinds) if kinds else None

    def _against_other(self, gate: Gate, contest: Contest) -> _Outcome:
        own, other = contest.models.index(gate.model), contest.models.index(str(gate.other))
        against = contest.gaps(other)
        behind_by, worse_by = float(against.ahead_by[own]), _worse_by(*contest.scores[[own, other]].tolist())
        if math.isnan(behind_by):
            return _undefined(self.judged.comparison.metric)
        if gate.better_than is not None:
            return _Outcome("passed" if contest.gaps(own).sure[other] else "failed", behind_by, worse_by)
        sides = (contest.evidence.series, contest.evidence.periods)
        is_gross = any(beyond_own_variation(side.of([other]), side.of([own]), _TAIL) for side in sides)
        if against.sure[own] or (worse_by > self.tolerance and (against.sure_here[own] or is_gross)):
            return _Outcome("failed", behind_by, worse_by)
        if behind_by > 0 and contest.evidence.basis == "none":
            return _Outcome(
                "skipped", behind_by, worse_by, "there are too few series and periods to tell if that is sure"
            )
        return _Outcome("passed", behind_by, worse_by)

    def _against_before(self, gate: Gate) -> _Outcome:
        """Scores in units are taken relative to sales, so that a busy season is not a worse model."""
        comparison = self.judged.comparison
        metric, windows = comparison.metric, []
        loss, count = metric.sums
        sums = (loss, ACTUAL if count == N else count)
        for last in (comparison.newest - self.window, comparison.newest):
            reader = comparison.reader.between(last - self.window + 1, last)
            table = reader.sums(sums, reader.patterns(), [gate.model], by=["period"])
            windows.append(clusters_of(table, gate.segment, [gate.model], "period", sums))
        if any((part.counts > 0).sum() < _MIN_PERIODS for part in windows):
            return _Outcome("skipped", reason="there are too few scored periods in this window or the one before")
        before, now = (float(part.means[0]) ** metric.power for part in windows)
        if math.isnan(now - before):
            return _undefined(metric)
        worse_by = _worse_by(now, before)
        is_sure = now == math.inf or surely_rose(windows[0], windows[1], comparison.error_span, _TAIL)
        is_gross = worse_by > self.tolerance and beyond_own_variation(windows[0], windows[1], _TAIL)
        return _Outcome("failed" if worse_by > 0 and (is_sure or is_gross) else "passed", now - before, worse_by)


def _worse_by(own: float, theirs: float) -> float:
    """As a share of theirs."""
    return math.inf if own > theirs == 0 else 0 - skill(own, theirs)


def _undefined(metric: Metric) -> _Outcome:
    return _Outcome("failed", reason=f"the {metric.label} is undefined, or infinite on both sides")


def _within_bounds(gate: Gate, metric: Metric, value: float) -> _Outcome:
    if math.isnan(value):
        return _Outcome("failed", reason=f"its {metric.label} is undefined")
    within = (gate.min is None or value >= gate.min) and (gate.max is None or value <= gate.max)
    return _Outcome("passed" if within else "failed", value)


def unchecked(gate: Gate, metric: str, reason: str) -> GateResult:
    """A gate fails where there is nothing to check it on."""
    outcome = {"metric": gate.metric or metric, "status": "failed", "reason": reason}
    return GateResult.model_validate(dict(gate) | outcome)
