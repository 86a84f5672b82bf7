"""Checks the user's gates. One that cannot be checked for a model's own fault fails."""

import math

from ...metrics.catalog import METRICS, RANKED
from ...metrics.evidence import FALSE_WINNER_RATE, margin_between_windows
from ..settings import Gate
from .field import Field
from .records import Record
from .verdicts import Contest, clusters_of

_TAIL = FALSE_WINNER_RATE / 2
Outcome = tuple[str, float, str]
"""A status, the value that was tested, and a reason where the value is not one."""


def check_gate(gate: Gate, field: Field, contests: dict[str, Contest], window: int, filtered: bool) -> Record:
    """`window` is the length in periods of the two windows that `not_worse_than_before` compares."""
    status, value, reason = _outcome(gate, field, contests, window, filtered)
    test = gate.model_dump(exclude_defaults=True) | {"segment": gate.segment, "metric": gate.metric or field.metric}
    return test | {"status": status, "value": value, "reason": reason or None}


def _outcome(gate: Gate, field: Field, contests: dict[str, Contest], window: int, filtered: bool) -> Outcome:
    for model in (gate.model, gate.not_worse_than):
        if model is not None and model not in field.core:
            if model in field.apart:
                return "failed", math.nan, f"{model} made too few of the forecasts to be compared"
            return "skipped" if filtered else "failed", math.nan, f"{model} has no forecasts in this report"
    if gate.segment not in contests:
        return "skipped", math.nan, "the segment is empty"
    contest = contests[gate.segment]
    models = [row["model"] for row in contest.standings]
    if gate.metric:
        value = contest.standings[models.index(gate.model)][gate.metric]
        if math.isnan(value):
            return "failed", value, f"its {METRICS[gate.metric].label} is undefined"
        within = (gate.min is None or value >= gate.min) and (gate.max is None or value <= gate.max)
        return "passed" if within else "failed", value, ""
    if gate.not_worse_than is not None:
        gaps, _, sure = contest.gaps(_TAIL)
        pair = models.index(gate.not_worse_than), models.index(gate.model)
        return "failed" if sure[pair] else "passed", gaps[pair], ""
    return _against_window_before(gate, field, window)


def _against_window_before(gate: Gate, field: Field, window: int) -> Outcome:
    """Scores in units are taken relative to sales, so that a busy season is not a worse model."""
    loss, count = RANKED[field.metric]
    count = count if field.metric == "cross_entropy" else "actual"
    windows = []
    for last in (field.newest, field.newest - window):
        tally = field.tally.between(last - window + 1, last)
        patterns = [row["pattern"] for row in tally.patterns()]
        table = tally.sums("totals", patterns, [gate.model], ["period"], [loss, count])
        windows.append(clusters_of(table, gate.segment, [gate.model], "period", count, loss))
    if not all((part.counts > 0).sum() > 2 for part in windows):
        return "skipped", math.nan, "there are too few scored periods in this window or the one before"
    now, before = (float(part.losses.sum() / part.counts.sum()) for part in windows)
    if not math.isfinite(now - before):
        return "failed" if now > before else "passed", now - before, ""
    margin = margin_between_windows(windows[0], windows[1], field.memory, _TAIL)
    return "failed" if now - before > margin + 1e-11 * now else "passed", now - before, ""
