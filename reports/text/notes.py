"""The sentences on the data: what was left out, what is odd, and what should worry a reader."""

from collections import Counter

from .figures import Record, share, units
from .wording import names

EXCLUSIONS = {
    "no_actual": ("No actual", "the actual is empty, absent or not in yet"),
    "unfinished_period": ("Period not over", "the period had not ended"),
    "no_trading": ("No trading", "the period has no sales row at all, so the shop was shut or the feed is late"),
    "nothing_to_sell": ("Nothing to sell", "there was no stock"),
    "invalid": ("Invalid", "it is not a distribution, or lacks a shared quantile level"),
    "duplicate": ("Duplicate", "it repeats another forecast exactly"),
    "not_shared": ("Not shared", "another model did not make that forecast"),
}
_NOTES = {
    "left_out": "{what} rows left out",
    "files_left_out": "files in the source were not read, as they are empty or of no kind that is read: {what}",
    "lookalike_models": "models whose names differ only in spelling, scored apart: {what}",
    "series_without_actuals": "series with no actuals at all",
    "negative_mean": "negative forecasts, read as 0",
    "negative_actual": "negative actuals, read as 0",
    "return_line": "return lines, left out of sales",
    "crossed": "forecasts with crossed quantiles, scored as sent",
    "repeated_row": "rows that repeat within a forecast, counted once",
    "repeated_actual": "forecasts whose actual is given twice, counted once",
    "fractional_actual": "forecasts whose actual is fractional, so they have no cross-entropy",
    "filled_zero": "forecasts with no sales row, scored against 0",
    "sold_out": "forecasts for periods that sold out, which stay in",
    "oversold": "forecasts for periods in which sales exceed the stock",
    "no_stock": "forecasts for periods whose stock is not given, scored as if nothing ran out",
    "no_weight": "forecasts of series without a weight, left out of the figures in money",
}
_FINDINGS = {
    "output_type": "several output types, of which {what} is scored.",
    "spaced_dates": "Each forecast is read as one {what}. If it covers more, set the period.",
    "unused_spread": "A spread in {what} is not read, so a mean is scored as Poisson.",
    "thin_sales": "Sales rows fall to under a fifth of the usual on {n:,} of the dates, last around {what}. They are "
    "scored as they stand, so check for a late feed.",
    "dates_without_forecasts": "No forecast was scored for {n:,} of the window's periods, with the longest gap after "
    "{what}. Their sales are in no figure.",
    "dates_not_shared": "The ranked models share forecasts only from {what}.",
    "forecasts_stopped": "The forecasts end at {what}, but the actuals go on for {n:,} more periods.",
    "actuals_stopped": "The actuals end at {what}, {n:,} periods before the newest origin. Check their feed.",
}
"""Notes that are sentences of their own, not counts of rows."""
_HARMLESS_FINDINGS = ("output_type", "spaced_dates")
_WORRYING = ("series_without_actuals", "negative_mean", "negative_actual", "crossed", "oversold", "no_weight")
_MUCH = 0.05


def describe_note(note: Record) -> str:
    """One of the summary's notes, or an exclusion in the same shape."""
    kind, owner = note["kind"], f"{note['model']}: " if note.get("model") else ""
    if kind in _FINDINGS:
        return owner + _FINDINGS[kind].format(**note)
    words = f"forecasts left out, as {EXCLUSIONS[kind][1]}" if kind in EXCLUSIONS else _NOTES[kind].format(**note)
    if note["n"] == 1:
        return f"{owner}1 case of {words}."
    return f"{owner}{units(note['n'])} {words}."


def grouped_notes(summary: Record) -> list[str]:
    """A note that holds alike for several models is given once."""
    owners: dict[tuple[object, ...], list[str]] = {}
    for note in summary["notes"]:
        owners.setdefault((note["kind"], note.get("what"), note.get("n")), []).append(note.get("model"))
    sentences = []
    for (kind, what, n), models in owners.items():
        everyone = len(models) == len(summary["models"]) > 1
        owner = "Each model" if everyone else models[0] if len(models) == 1 else f"Each of {names(models)}"
        sentences.append(describe_note({"kind": kind, "what": what, "n": n, "model": owner}))
    return sentences


def warnings(summary: Record) -> list[str]:
    """What should make a reader look at the data before trusting the ranking."""
    totals: Counter[str] = Counter()
    for note in summary["notes"]:
        totals[note["kind"]] += note.get("n", 0)
    for row in summary["rows"]:
        totals.update(row["excluded"])
    read = sum(row["read"] for row in summary["rows"])
    kinds = [*_WORRYING, "invalid", "duplicate"]
    kinds += [kind for kind in ("no_actual", "not_shared", "no_trading", "no_stock") if totals[kind] > _MUCH * read]
    found = [describe_note({"kind": kind, "n": totals[kind]}) for kind in kinds if totals[kind]]
    singled_out = {"lookalike_models", *_FINDINGS}.difference(_HARMLESS_FINDINGS)
    found += [describe_note(note) for note in summary["notes"] if note["kind"] in singled_out]
    if not summary["scores"][0]["actual"]:
        found.append("Nothing sold in any of the compared periods.")
    compared = {row["model"] for row in summary["scores"]}
    if apart := [row["model"] for row in summary["rows"] if row["model"] not in compared]:
        found.append(f"Too few forecasts to be ranked: {names(apart)}.")
    sales = summary["sales"]
    if sales["unforecast"] > _MUCH * sales["total"]:
        found.append(f"{share(sales['unforecast'] / sales['total'])} of sales were forecast by no model.")
    return found
