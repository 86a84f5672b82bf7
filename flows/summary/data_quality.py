"""What was read, compared and left out."""

import unicodedata
from collections import defaultdict

import numpy as np

from ...metrics.findings import Note
from ...sql.calendar.timeline import Reason
from ...sql.errors import listed
from ...sql.scores.tally import BASELINE
from .field import Field
from .records import Record

_EXCLUSIONS = (*(reason.name.lower() for reason in Reason if reason), "duplicate")
_ODDITIES = (
    "negative_mean",
    "crossed",
    "repeated_row",
    "repeated_actual",
    "fractional_actual",
    "sold_out",
    "oversold",
    "no_stock",
    "no_weight",
)
_NO_CROSS_ENTROPY = {
    "point": "a certain forecast gives no probabilities",
    "quantiles": "quantiles do not give the probability of one outcome",
}


def row_counts(field: Field, compared: dict[str, int]) -> list[Record]:
    rows = []
    for model in field.models:
        counts = field.counts[model]
        excluded = {kind: counts[kind] for kind in _EXCLUSIONS}
        excluded["not_shared"] = sum(field.forms(model).values()) - compared[model]
        excluded = {kind: n for kind, n in excluded.items() if n}
        rows.append({"model": model, "read": counts["read"], "compared": compared[model], "excluded": excluded})
    return rows


def describe_models(field: Field, scores: list[Record]) -> list[Record]:
    """Each model's forms, which of its scores are estimates, and why it lacks others."""
    unknown = {
        row["model"]: [name for name in ("mae", "bias", "cross_entropy") if row[name] != row[name]]
        for row in reversed(scores)
    }
    described = []
    for model in field.models:
        forms, estimated, lacking = field.forms(model), [], {}
        if "quantiles" in forms:
            estimated += ["mrps", "relative_mrps"]
            estimated += ["mae", "relative_mae"] if field.counts[model]["no_median"] else []
            lacking = {"bias": "the quantiles come without a mean", "mae": "the levels do not reach the median"}
        if "samples" in forms and field.rules.samples == "draws":
            estimated.append("cross_entropy")
        reasons = [reason for form, reason in _NO_CROSS_ENTROPY.items() if form in forms]
        lacking["cross_entropy"] = reasons[0] if reasons else "no actual is a whole number"
        unavailable = {name: lacking[name] for name in unknown.get(model, ()) if name in lacking}
        described.append({"model": model, "forms": forms, "estimated": estimated, "unavailable": unavailable})
    return described


def data_notes(field: Field, source_notes: list[Note]) -> list[Record]:
    notes = [
        {k: v for k, v in vars(note).items() if v is not None}
        for note in source_notes
        if note.model in (None, *field.models)
    ]
    kinds = {kind: kind for kind in _ODDITIES} | (
        {"absent_row": "filled_zero"} if field.rules.missing == "zero" else {}
    )
    for counted, kind in kinds.items():
        notes += [{"kind": kind, "model": m, "n": n} for m in field.models if (n := field.counts[m][counted])]
    spellings = defaultdict(list)
    for model in field.models:
        spellings[unicodedata.normalize("NFKC", model).casefold().strip(" .")].append(model)
    notes += [
        {"kind": "lookalike_models", "what": listed(alike), "n": len(alike)}
        for alike in spellings.values()
        if alike[1:]
    ]
    if negatives := field.counts[BASELINE]["negative_actual"]:
        notes.append({"kind": "return_line" if field.rules.transactions else "negative_actual", "n": negatives})
    return notes + _notes_on_dates(field)


def _notes_on_dates(field: Field) -> list[Record]:
    """Where the scores say less about the window than its two ends suggest."""
    tally, calendar, notes = field.tally, field.rules.calendar, []
    if n := field.counts[BASELINE]["thin_sales"]:
        notes.append({"kind": "thin_sales", "what": calendar.name(int(tally.periods_with("thin_sales")[-1])), "n": n})
    forecast = tally.between(field.oldest, field.newest).periods_with("read")
    gaps = np.diff(forecast) - 1
    # Forecasts that are always some periods apart have no gap.
    if gaps.size and (long := gaps[gaps >= calendar.week + np.median(gaps)]).size:
        after = calendar.name(int(forecast[gaps.argmax()]))
        notes.append({"kind": "dates_without_forecasts", "what": after, "n": int(long.sum())})
    first, last = field.shared_span
    if (lost := field.newest - last + first - field.oldest) > calendar.week:
        notes.append(
            {"kind": "dates_not_shared", "what": f"{calendar.name(first)} to {calendar.name(last)}", "n": lost}
        )
    return notes


def sales_coverage(field: Field) -> Record:
    counts = field.counts[BASELINE]
    return {"total": counts["sales"], "unforecast": max(round(counts["sales"] - counts["sales_forecast"], 3), 0)}
