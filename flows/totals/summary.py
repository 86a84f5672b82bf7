"""Scores and summarises one total as any input is, and takes its entry for the summary from that."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from ...metrics.findings import Exclusion, Form, NoteKind
from ...metrics.forms.adding import Method
from ...metrics.kernels.compiled import Ints
from ...reports.summary import Summary
from ...reports.summary.data import ModelFacts, RowCount
from ...reports.summary.totals import Adding, TotalScores
from ...sql.calendar.timeline import Reason
from ...sql.derive.spans import INCOMPLETE
from ...sql.session import Session
from ...sql.snapshot.snapshot import Snapshot
from ..scoring.unstored import score_snapshot
from ..settings import Settings
from ..steps.summarise import Scope, summary_of
from .derived import Derived

_STALE = (NoteKind.FORECASTS_STOPPED, NoteKind.ACTUALS_STOPPED)
_WHY_EMPTY = {
    Exclusion.INCOMPLETE: "No origin has all the models' forecasts for every period of this total.",
    Exclusion.UNFINISHED_PERIOD: "None of its spans is over yet.",
}


def summarise_total(snapshot: Snapshot, scope: Scope, settings: Settings) -> Summary:
    """`scope` is that of the bottom level, of whose notes only those that fail gates are passed on."""
    calendar, given = snapshot.rules.calendar, scope.rules.calendar
    own = settings.model_copy(update={"evaluation": snapshot.evaluation})
    window = max(round(scope.window * given.seconds / calendar.seconds), 1)
    with closing(Session(snapshot.folder, settings.memory_limit)) as session:
        own_scope = replace(
            scope, rules=snapshot.rules, notes=[note for note in scope.notes if note.kind in _STALE], window=window
        )
        return summary_of(score_snapshot(session, snapshot), own_scope, own)[0]


def with_scores(entry: TotalScores, summary: Summary) -> TotalScores:
    shared = TotalScores.model_fields.keys() & Summary.model_fields.keys()
    return entry.model_copy(update={name: getattr(summary, name) for name in shared})


def _left_out(derived: Derived, model: int) -> Counter[Exclusion]:
    kinds = {each: Exclusion.INCOMPLETE if each == INCOMPLETE else Exclusion[each.name] for each in Reason if each}
    return +Counter({kind: int(derived.left_out[reason, model]) for reason, kind in kinds.items()})


def why_empty(derived: Derived) -> str:
    counts = sum((_left_out(derived, model) for model in range(derived.left_out.shape[1])), Counter())
    known = (sentence for kind, sentence in _WHY_EMPTY.items() if counts[kind])
    return next(known, "None of its spans has actuals." if counts else "No forecast falls within it.")


def _adding(facts: ModelFacts, methods: Ints, *, as_distributions: bool) -> Adding:
    """By its commonest method. Draws with no spread count as points, and have no vote."""
    is_drawn = as_distributions and Form.SAMPLES in facts.forms
    method = Method(1 + int(methods[1:].argmax())) if methods[1:].any() or is_drawn else Method.POINTS
    found = {"model": facts.model, "method": method.name.lower(), "from_quantiles": Form.QUANTILES in facts.forms}
    return Adding.model_validate(found)


def with_derivation(entry: TotalScores, derived: Derived, models: Sequence[str], bottom: Summary) -> TotalScores:
    """Adds what was left out before scoring, and how each model was added up."""
    scored, rows, adding = {row.model: row for row in entry.rows}, [], []
    for facts in bottom.models:
        model, number = facts.model, models.index(facts.model)
        row = scored.get(model, RowCount(model=model, read=0, compared=0, excluded={}))
        lost, methods = _left_out(derived, number), derived.methods[:, number]
        rows.append(
            row.model_copy(update={"read": row.read + lost.total(), "excluded": dict(lost + Counter(row.excluded))})
        )
        if methods.any():
            adding.append(_adding(facts, methods, as_distributions=entry.by is None))
    guessed = {each.model for each in adding if each.from_quantiles}
    marked = {
        name: [
            row.model_copy(update={"estimated": list(bottom.catalog)}) if row.model in guessed else row
            for row in getattr(entry, name)
        ]
        for name in ("scores", "apart", "models")
    }
    return entry.model_copy(update=marked | {"rows": rows, "adding": adding, "parts_left_out": derived.parts_left_out})
