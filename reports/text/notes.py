"""The sentences on the data: what was left out, what is odd, and what should worry a reader."""

from collections import Counter

from ...metrics.findings import Exclusion, Note, NoteKind
from ..summary import Summary
from .figures import share, units
from .wording import names

EXCLUSIONS = {
    Exclusion.NO_ACTUAL: ("No actual", "the actual is empty, absent or not in yet"),
    Exclusion.UNFINISHED_PERIOD: ("Period not over", "the period had not ended"),
    Exclusion.NO_TRADING: (
        "No trading",
        "the period has no sales row at all, so the shop was shut or the feed is late",
    ),
    Exclusion.NOTHING_TO_SELL: ("Nothing to sell", "there was no stock"),
    Exclusion.INVALID: ("Invalid", "it is not a distribution, or lacks a shared quantile level"),
    Exclusion.DUPLICATE: ("Duplicate", "it repeats another forecast exactly"),
    Exclusion.INCOMPLETE: ("Incomplete", "a part of the total was not forecast"),
    Exclusion.NOT_SHARED: ("Not shared", "another model did not make that forecast"),
}
_NOTES = {
    NoteKind.LEFT_OUT: "{what} rows left out",
    NoteKind.FILES_LEFT_OUT: "files of the source that are empty or of another kind, not read: {what}",
    NoteKind.LOOKALIKE_MODELS: "models whose names differ only in spelling, scored apart: {what}",
    NoteKind.SERIES_WITHOUT_ACTUALS: "series with no actuals at all",
    NoteKind.NEGATIVE_MEAN: "negative forecasts, read as 0",
    NoteKind.NEGATIVE_ACTUAL: "negative actuals, read as 0",
    NoteKind.RETURN_LINE: "return lines, left out of sales",
    NoteKind.CROSSED: "forecasts with crossed quantiles, scored as sent",
    NoteKind.REPEATED_ROW: "rows that repeat within a forecast, counted once",
    NoteKind.REPEATED_ACTUAL: "forecasts whose actual is given twice, counted once",
    NoteKind.RESTATED_ACTUAL: "actuals beside the forecasts that differ from the separate ones, which are used",
    NoteKind.FRACTIONAL_ACTUAL: "forecasts whose actual is fractional, so they have no cross-entropy",
    NoteKind.FILLED_ZERO: "forecasts with no sales row, scored against 0",
    NoteKind.SOLD_OUT: "forecasts for periods that sold out, which stay in",
    NoteKind.OVERSOLD: "forecasts for periods in which sales exceed the stock",
    NoteKind.NO_STOCK: "forecasts for periods whose stock is not given, scored as if nothing ran out",
    NoteKind.NO_SCALE: "forecasts without sales that vary up to their origin, left out of MASE and RMSSE",
    NoteKind.NO_WEIGHT: "forecasts of series without a weight, left out of the figures in money",
}
_FINDINGS = {
    NoteKind.OUTPUT_TYPE: "several output types, of which {what} is scored.",
    NoteKind.SPACED_DATES: "Each forecast is read as one {what}. If it covers more, set the period.",
    NoteKind.UNUSED_SPREAD: "The spread in {what} is not read, so the mean is scored as Poisson. Give each bound's "
    'level, as in columns = {{ q10 = "lower", q90 = "upper" }}.',
    NoteKind.UNUSED_COLUMNS: "The columns {what} are not read as forecasts. To rank one, list it under `mean` in "
    "`columns`.",
    NoteKind.THIN_SALES: "Sales rows fall well short of the usual on {n:,} of the dates, last around {what}. "
    "They are scored as they stand, so check for a late feed.",
    NoteKind.DATES_WITHOUT_FORECASTS: "No forecast was scored for {n:,} of the window's periods, with the "
    "longest gap after {what}. Their sales are in no figure.",
    NoteKind.INHERITED_LEFT_OUT: "{n:,} dates from {what} on are left out. An earlier release scored them under other "
    "settings, or their files are damaged, and it kept no inputs to score them again from.",
    NoteKind.DATES_NOT_SHARED: "The ranked models share forecasts only from {what}.",
    NoteKind.FORECASTS_STOPPED: "The forecasts end at {what}, but the actuals go on for {n:,} more periods.",
    NoteKind.ACTUALS_STOPPED: "The actuals end at {what}, {n:,} periods before the newest origin. Check their feed.",
}
"""Notes that are sentences of their own, not counts of rows."""
_HARMLESS_FINDINGS = (NoteKind.OUTPUT_TYPE, NoteKind.SPACED_DATES, NoteKind.UNUSED_COLUMNS)
_WORRYING: tuple[NoteKind | Exclusion, ...] = (
    NoteKind.SERIES_WITHOUT_ACTUALS,
    NoteKind.NEGATIVE_MEAN,
    NoteKind.NEGATIVE_ACTUAL,
    NoteKind.CROSSED,
    NoteKind.OVERSOLD,
    NoteKind.NO_WEIGHT,
    Exclusion.INVALID,
    Exclusion.DUPLICATE,
)
_WORRYING_IF_MANY: tuple[NoteKind | Exclusion, ...] = (
    Exclusion.NO_ACTUAL,
    Exclusion.NOT_SHARED,
    Exclusion.NO_TRADING,
    NoteKind.NO_STOCK,
)
_MANY = 0.05
"""Every sound feed has some of those. Beyond this share, they change what the report is about."""


def _counted(n: int, words: str, model: str | None) -> str:
    owner = f"{model}: " if model else ""
    return f"{owner}1 case of {words}." if n == 1 else f"{owner}{units(n)} {words}."


def describe_exclusion(kind: Exclusion, n: int, model: str | None = None) -> str:
    return _counted(n, f"forecasts left out, as {EXCLUSIONS[kind][1]}", model)


def describe_note(note: Note) -> str:
    if note.kind in _FINDINGS:
        return (f"{note.model}: " if note.model else "") + _FINDINGS[note.kind].format(what=note.what, n=note.n)
    return _counted(note.n or 0, _NOTES[note.kind].format(what=note.what), note.model)


def grouped_notes(summary: Summary) -> list[str]:
    """A note that holds alike for several models is given once."""
    owners: dict[tuple[NoteKind, str | int | None, int | None], list[str]] = {}
    for note in summary.notes:
        owners.setdefault((note.kind, note.what, note.n), []).append(note.model or "")
    sentences = []
    for (kind, what, n), models in owners.items():
        everyone = len(models) == len(summary.models) > 1
        owner = "Each model" if everyone else models[0] if len(models) == 1 else f"Each of {names(models)}"
        sentences.append(describe_note(Note(kind=kind, what=what, n=n, model=owner)))
    return sentences


def warnings(summary: Summary) -> list[str]:
    """What should make a reader look at the data before trusting the ranking."""
    totals: Counter[NoteKind | Exclusion] = Counter()
    for note in summary.notes:
        totals[note.kind] += note.n or 0
    for row in summary.rows:
        totals.update(row.excluded)
    read = sum(row.read for row in summary.rows)
    found = [
        describe_exclusion(kind, n) if isinstance(kind, Exclusion) else describe_note(Note(kind=kind, n=n))
        for kind in (*_WORRYING, *(kind for kind in _WORRYING_IF_MANY if totals[kind] > _MANY * read))
        if (n := totals[kind])
    ]
    singled_out = {NoteKind.LOOKALIKE_MODELS, NoteKind.FILES_LEFT_OUT, *_FINDINGS}.difference(_HARMLESS_FINDINGS)
    found += [describe_note(note) for note in summary.notes if note.kind in singled_out]
    if not summary.scores[0].actual:
        found.append("Nothing sold in any of the compared periods.")
    compared = {row.model for row in summary.scores}
    if apart := [row.model for row in summary.rows if row.model not in compared]:
        found.append(f"Too few forecasts to be ranked: {names(apart)}.")
    if summary.sales.unforecast > _MANY * summary.sales.total:
        found.append(f"{share(summary.sales.unforecast / summary.sales.total)} of sales were forecast by no model.")
    return found
