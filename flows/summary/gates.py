"""Checks the user's gates. Each uses all the rows of the models that it names, whatever others made."""

import math
from dataclasses import dataclass, replace

from ...metrics.catalog import METRICS, RANKED
from ...metrics.ranking.evidence import FALSE_WINNER_RATE, skill_bounds_between
from ..settings import Gate
from .field import Field
from .records import Record
from .standings import leaderboards
from .verdicts import ROUNDING, Contest, clusters_of, contests

_TAIL = FALSE_WINNER_RATE / 2


@dataclass(frozen=True)
class _Outcome:
    status: str
    value: float = math.nan
    reason: str | None = None
    """Why the test could not be made."""
    n: int | None = None
    """The forecasts behind the value, where those are not the leaderboard's."""


def check_gate(gate: Gate, field: Field, overall: dict[str, Contest], window: int, filtered: bool) -> Record:
    """`window` is the length in periods of the two windows that `not_worse_than_before` compares."""
    test = gate.model_dump(exclude_defaults=True) | {"segment": gate.segment, "metric": gate.metric or field.metric}
    return test | vars(_outcome(gate, field, overall, window, filtered))


def _outcome(gate: Gate, field: Field, overall: dict[str, Contest], window: int, filtered: bool) -> _Outcome:
    named = [model for model in dict.fromkeys([gate.model, gate.not_worse_than]) if model is not None]
    if absent := [model for model in named if model not in field.models]:
        return _Outcome("skipped" if filtered else "failed", reason=f"{absent[0]} has no forecasts in this report")
    if gate.model in field.apart:
        return _Outcome("failed", reason=f"{gate.model} made too few of the forecasts to be compared")
    if gate.not_worse_than_before:
        return _against_window_before(gate, field, window)
    own = replace(field, core=named)
    if not own.common:
        return _Outcome("failed", reason="the two share no forecast with an actual")
    as_ranked = own.common == field.common and {*named} <= {*field.core}
    scores = [row for each in overall.values() for row in each.standings] if as_ranked else leaderboards(own)["scores"]
    row = next((row for row in scores if (row["model"], row["segment"]) == (gate.model, gate.segment)), None)
    if row is None:
        return _Outcome("skipped", reason="the segment is empty")
    if gate.metric:
        outcome = _within_bounds(gate, gate.metric, row[gate.metric])
    else:
        outcome = _against_other(gate, (overall if as_ranked else contests(own, scores))[gate.segment])
    return outcome if as_ranked else replace(outcome, n=row["n"])


def _is_gross(own: float, theirs: float, forecasts: float, is_long: bool) -> bool:
    """A fault in a few periods or series widens its own interval, so a score this much worse needs none."""
    return (own > 10 * theirs and forecasts >= 30) or (own > 2 * theirs and forecasts >= 100 and is_long)


def _undefined(metric: str) -> _Outcome:
    return _Outcome("failed", reason=f"the {METRICS[metric].label} is undefined, or infinite on both sides")


def _within_bounds(gate: Gate, metric: str, value: float) -> _Outcome:
    if math.isnan(value):
        return _Outcome("failed", reason=f"its {METRICS[metric].label} is undefined")
    within = (gate.min is None or value >= gate.min) and (gate.max is None or value <= gate.max)
    return _Outcome("passed" if within else "failed", value)


def _against_other(gate: Gate, contest: Contest) -> _Outcome:
    models = [row["model"] for row in contest.standings]
    pair = models.index(gate.not_worse_than), models.index(gate.model)
    gaps, bounds, sure = contest.gaps(_TAIL)
    theirs, own = (contest.standings[index][contest.metric] for index in pair)
    if math.isnan(gaps[pair]):
        return _undefined(contest.metric)
    if sure[pair] or _is_gross(own, theirs, contest.standings[0]["n"], contest.periods.outlasts(contest.memory)):
        return _Outcome("failed", gaps[pair])
    if gaps[pair] > 0 and math.isnan(bounds[0][pair]):
        return _Outcome("skipped", gaps[pair], "there are too few series and periods to tell whether that is sure")
    return _Outcome("passed", gaps[pair])


def _against_window_before(gate: Gate, field: Field, window: int) -> _Outcome:
    """Scores in units are taken relative to sales, so that a busy season is not a worse model."""
    loss, count = RANKED[field.metric]
    count = count if field.metric == "cross_entropy" else "actual"
    windows = []
    for last in (field.newest - window, field.newest):
        tally = field.tally.between(last - window + 1, last)
        patterns = [row["pattern"] for row in tally.patterns()]
        table = tally.sums("totals", patterns, [gate.model], ["period"], [loss, count, "n"])
        windows.append(clusters_of(table, gate.segment, [gate.model], "period", count, loss))
    if not all((part.counts > 0).sum() > 2 for part in windows):
        return _Outcome("skipped", reason="there are too few scored periods in this window or the one before")
    before, now = (float(part.means[0]) for part in windows)
    if math.isnan(now - before):
        return _undefined(field.metric)
    sure = now == math.inf or skill_bounds_between(windows[0], windows[1], field.memory, _TAIL)[0] > ROUNDING
    forecasts = clusters_of(table, gate.segment, [gate.model], "period", "n", loss).counts.sum()
    gross = _is_gross(now, before, forecasts, windows[1].outlasts(field.memory))
    return _Outcome("failed" if sure or gross else "passed", now - before)
