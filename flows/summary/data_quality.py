"""What was read, compared and left out, and the checks that stop a misleading report."""

import unicodedata
from collections import Counter, defaultdict

from ...sql.errors import InputError, listed
from ...sql.layouts.base import Note
from ...sql.rules import Rules
from ...sql.tally import BASELINE
from ...sql.timeline import Reason
from ..assembly import FORMS
from .field import Field
from .records import Record

_TOLERATED = 0.01
_EXCLUSIONS = (*(reason.name.lower() for reason in Reason if reason), "duplicate")
_ODDITIES = (
    "negative_mean",
    "crossed",
    "repeated_row",
    "repeated_actual",
    "fractional_actual",
    "sold_out",
    "oversold",
    "no_weight",
)
_NO_CROSS_ENTROPY = {
    "point": "a certain forecast gives no probabilities",
    "quantiles": "quantiles do not give the probability of one outcome",
}


def refuse_if_misleading(counts: dict[str, Counter[str]], rules: Rules, notes: list[Note]) -> None:
    total = sum(counts.values(), Counter())
    scored = sum(total[form] for form in FORMS) + total["invalid"]
    absent = total["absent_row"]
    if rules.missing is None and absent > max(total["zero_actual"], _TOLERATED * (scored + absent)):
        strangers = [note["n"] for note in notes if note["kind"] == "series_without_actuals"]
        raise InputError(
            f"{absent:,} forecasts inside the span of the actuals lack a row there, and {total['zero_actual']:,} meet "
            'a zero. Say what an absent row means: missing = "zero" in [actuals] if nothing sold, or missing = '
            '"skip" if it is unknown (or pass --missing).'
            + (f" Check the ids too: {strangers[0]:,} series have no actuals at all." if strangers else "")
        )
    if total["oversold"] > _TOLERATED * (scored + total["nothing_to_sell"]):
        raise InputError(
            f"Sales exceed the `stock` for {total['oversold']:,} forecasts, over 1% of them. Stock is the units that "
            'could be sold in the period. If yours is counted at its end, set stock_at = "close" in [actuals].'
        )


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
    notes = [dict(note) for note in source_notes if note.get("model") in (None, *field.models)]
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
    return notes


def sales_coverage(field: Field) -> Record:
    counts = field.counts[BASELINE]
    return {"total": counts["sales"], "unforecast": max(round(counts["sales"] - counts["sales_forecast"], 3), 0)}
