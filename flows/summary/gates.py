"""Checks the user's gates. Each uses all the rows of the models that it names, whatever others made."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from ...metrics.catalog import Metric
from ...metrics.catalog.sums import ACTUAL, N
from ...metrics.ranking.contest import ROUNDING
from ...metrics.ranking.evidence import FALSE_WINNER_RATE, skill_bounds_between
from ...reports.summary.verdicts import GateResult
from ..gate_settings import Gate
from .comparison import Comparison
from .standings import leaderboards
from .verdicts import SegmentContest, clusters_of, contests

_TAIL = FALSE_WINNER_RATE / 2
_GROSS, _GROSS_FROM = 10, 30
_GROSS_IF_LONG, _GROSS_IF_LONG_FROM = 2, 100
"""A fault in a few periods widens its own interval. So many times worse, on so many forecasts, needs none."""
_MIN_PERIODS = 3
"""In each window: fewer give no interval over time."""


@dataclass(frozen=True)
class _Outcome:
    status: Literal["passed", "failed", "skipped"]
    value: float = math.nan
    reason: str | None = None
    n: int | None = None


def check_gate(
    gate: Gate, comparison: Comparison, overall: dict[str, SegmentContest], *, window: int, filtered: bool
) -> GateResult:
    """`window` is the length in periods of the two windows that `not_worse_than_before` compares."""
    outcome = _outcome(gate, comparison, overall, window, filtered)
    return GateResult.model_validate(dict(gate) | {"metric": gate.metric or comparison.metric.name} | vars(outcome))


def _outcome(
    gate: Gate, comparison: Comparison, overall: dict[str, SegmentContest], window: int, filtered: bool
) -> _Outcome:
    named = [model for model in dict.fromkeys([gate.model, gate.not_worse_than]) if model is not None]
    if absent := [model for model in named if model not in comparison.models]:
        return _Outcome("skipped" if filtered else "failed", reason=f"{absent[0]} has no forecasts in this report")
    if gate.model in comparison.apart:
        return _Outcome("failed", reason=f"{gate.model} made too few of the forecasts to be compared")
    if gate.not_worse_than_before:
        return _against_window_before(gate, comparison, window)
    own = replace(comparison, ranked=named)
    if not own.common:
        return _Outcome("failed", reason="the two share no forecast with an actual")
    as_ranked = own.common == comparison.common and {*named} <= {*comparison.ranked}
    scores = [row for each in overall.values() for row in each.scores] if as_ranked else leaderboards(own).scores
    row = next((row for row in scores if (row.model, row.segment) == (gate.model, gate.segment)), None)
    if row is None:
        return _Outcome("skipped", reason="the segment is empty")
    if gate.metric:
        outcome = _within_bounds(gate, comparison.catalog[gate.metric], row[gate.metric])
    else:
        each = (overall if as_ranked else contests(own, scores))[gate.segment]
        outcome = _against_other(gate, comparison.metric, each)
    return outcome if as_ranked else replace(outcome, n=row.n)


def _is_gross(own: float, theirs: float, forecasts: float, is_long: bool) -> bool:
    if own > _GROSS * theirs and forecasts >= _GROSS_FROM:
        return True
    return own > _GROSS_IF_LONG * theirs and forecasts >= _GROSS_IF_LONG_FROM and is_long


def _undefined(metric: Metric) -> _Outcome:
    return _Outcome("failed", reason=f"the {metric.label} is undefined, or infinite on both sides")


def _within_bounds(gate: Gate, metric: Metric, value: float) -> _Outcome:
    if math.isnan(value):
        return _Outcome("failed", reason=f"its {metric.label} is undefined")
    within = (gate.min is None or value >= gate.min) and (gate.max is None or value <= gate.max)
    return _Outcome("passed" if within else "failed", value)


def _against_other(gate: Gate, metric: Metric, each: SegmentContest) -> _Outcome:
    contest = each.contest
    pair = contest.models.index(str(gate.not_worse_than)), contest.models.index(gate.model)
    gaps = contest.gaps(_TAIL)
    behind_by, (theirs, own) = gaps.ahead_by[pair], contest.scores[list(pair)]
    if math.isnan(behind_by):
        return _undefined(metric)
    if gaps.sure[pair] or _is_gross(own, theirs, each.scores[0].n, contest.periods.outlasts(contest.error_span)):
        return _Outcome("failed", behind_by)
    if behind_by > 0 and math.isnan(gaps.low[pair]):
        return _Outcome("skipped", behind_by, "there are too few series and periods to tell whether that is sure")
    return _Outcome("passed", behind_by)


def _against_window_before(gate: Gate, comparison: Comparison, window: int) -> _Outcome:
    """Scores in units are taken relative to sales, so that a busy season is not a worse model."""
    loss, count = comparison.metric.sums
    sums = (loss, count if comparison.metric.name == "cross_entropy" else ACTUAL)
    windows = []
    for last in (comparison.newest - window, comparison.newest):
        reader = comparison.reader.between(last - window + 1, last)
        table = reader.sums([*sums, N], reader.patterns(), [gate.model], by=["period"])
        windows.append(clusters_of(table, gate.segment, [gate.model], "period", sums))
    if any((part.counts > 0).sum() < _MIN_PERIODS for part in windows):
        return _Outcome("skipped", reason="there are too few scored periods in this window or the one before")
    before, now = (float(part.means[0]) for part in windows)
    if math.isnan(now - before):
        return _undefined(comparison.metric)
    sure = now == math.inf or skill_bounds_between(windows[0], windows[1], comparison.error_span, _TAIL)[0] > ROUNDING
    forecasts = clusters_of(table, gate.segment, [gate.model], "period", (loss, N)).counts.sum()
    gross = _is_gross(now, before, forecasts, windows[1].outlasts(comparison.error_span))
    return _Outcome("failed" if sure or gross else "passed", now - before)
