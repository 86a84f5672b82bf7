"""The sentences of a report, shared by the page, the terminal and Prefect."""

from collections import Counter

from ..metrics.catalog import METRICS
from .figures import Record, amount, metric_text, number, share, units

_FORMS = {
    "poisson": "Poisson (a bare mean)",
    "negative_binomial": "negative binomial",
    "point": "certain",
    "pmf": "probability table",
    "samples": "samples",
    "quantiles": "quantiles",
}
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
    "no_weight": "forecasts of series without a weight, left out of the figures in money",
}
_WORRYING = ("series_without_actuals", "negative_mean", "negative_actual", "crossed", "oversold", "no_weight")
_MUCH = 0.05


def label(metric: str) -> str:
    """A metric's name within a sentence."""
    name = METRICS[metric].label
    return name if name[:2].isupper() else name[0].lower() + name[1:]


def names(models: list[str], most: int = 3) -> str:
    shown = models if len(models) <= most else [*models[: most - 1], f"{len(models) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def form_names(forms: dict[str, int]) -> str:
    return ", ".join(_FORMS[form] for form in forms) or "nothing scored"


def headline(verdict: Record) -> str:
    if verdict["leader"] is None:
        return "No model can be ranked"
    if verdict["runner_up"] is None:
        return f"{verdict['leader']} is the only model"
    return f"{verdict['leader']} is best" if verdict["decided"] else "Too close to call"


def evidence(verdict: Record) -> str:
    """The size of the gap, and its interval."""
    leader, second, metric = verdict["leader"], verdict["runner_up"], label(verdict["metric"])
    if leader is None:
        return f"Every model's {metric} is infinite or undefined."
    if second is None:
        return "There is no other to compare it with on the same forecasts."
    if verdict["gap"] == "inf":
        return f"Every other model called some outcome impossible, which makes its {metric} infinite."
    if not verdict["gap"]:
        return f"{leader} and {second} have the same {metric}."
    size = f"Its {metric} is" if verdict["decided"] else f"The {metric} of {leader} is"
    size += f" {share(verdict['skill'])} lower than that of {second}"
    if verdict["interval"] is None:
        return f"{size}, on too little data for an interval."
    low, high = (share(min(end * verdict["skill"] / verdict["gap"], 1)) for end in verdict["interval"])
    confidence = f"{100 * verdict['confidence']:.3g}%"
    others = [model for model in verdict["not_ruled_out"] if model != second]
    rest = f" It is not surely ahead of {names(verdict['not_ruled_out'])}." if others else ""
    return f"{size} ({confidence} interval: {low} to {high}).{rest}"


def verdict_sentence(verdict: Record) -> str:
    return f"{headline(verdict)}. {evidence(verdict)}"


def disagreements(verdict: Record) -> list[str]:
    found = []
    if verdict["leader"] and (others := verdict["other_leaders"]):
        favoured = [f"{label(metric)} favours {model}" for metric, model in others.items()]
        found.append(
            f"The scores disagree: {label(verdict['metric'])} favours {verdict['leader']}, but {names(favoured)}."
        )
    if verdict["mae_is_blind"]:
        found.append("MAE is blind here: nearly all medians are zero, so it scores any model like one that says zero.")
    return found


def basis_caveat(verdict: Record) -> str | None:
    return {
        "series": "There are too few periods for the horizons, so this rests mostly on differences between series. "
        "It holds for these dates, and may not carry over to others.",
        "time": "There are too few series, so this rests on differences over time. It holds for these series alone.",
    }.get(verdict["basis"] if verdict["runner_up"] else "")


def fallback_caveat(summary: Record) -> str | None:
    """Why the ranking does not follow `rank_by`."""
    asked, metric = summary["provenance"]["settings"]["rank_by"], summary["verdicts"][0]["metric"]
    if metric == "wis":
        levels = len(summary["provenance"]["settings"]["levels"])
        return f"Some models give only quantiles, so all are ranked by WIS on the {levels} levels that they share."
    ranked = {row["model"] for row in summary["scores"]}
    if any("quantiles" in model["forms"] for model in summary["models"] if model["model"] in ranked):
        return "The quantile models share fewer than three levels, so all are ranked by MRPS, estimated for those."
    return None if asked == metric else "Too many forecasts have no cross-entropy, so all are ranked by MRPS."


def baseline_sentence(rows: list[Record]) -> str | None:
    """From one segment's rows of `baseline`, best first."""
    if not rows:
        return None
    ahead = [row for row in rows if number(row["skill"]) > 0]
    if not ahead:
        return "No model beats the built-in baseline, a trailing average of sales."
    behind = [row["model"] for row in rows if row not in ahead]
    sentence = f"{ahead[0]['model']} scores {share(ahead[0]['skill'])} better than the built-in baseline."
    return sentence + (f" The baseline is not beaten by {names(behind)}." if behind else "")


def describe_note(note: Record) -> str:
    """One of the summary's notes, or an exclusion in the same shape."""
    kind, owner = note["kind"], f"{note['model']}: " if note.get("model") else ""
    if kind == "output_type":
        return f"{owner}several output types, of which {note['what']} is scored."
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
    kinds += [kind for kind in ("no_actual", "not_shared", "no_trading") if totals[kind] > _MUCH * read]
    found = [describe_note({"kind": kind, "n": totals[kind]}) for kind in kinds if totals[kind]]
    found += [describe_note(note) for note in summary["notes"] if note["kind"] == "lookalike_models"]
    compared = {row["model"] for row in summary["scores"]}
    if apart := [row["model"] for row in summary["rows"] if row["model"] not in compared]:
        found.append(f"Too few forecasts to be ranked: {names(apart)}.")
    sales = summary["sales"]
    if sales["unforecast"] > _MUCH * sales["total"]:
        found.append(f"{share(sales['unforecast'] / sales['total'])} of sales were forecast by no model.")
    return found


def gate_sentence(gate: Record) -> str:
    metric, place = gate["metric"], "overall" if gate["segment"] == "all" else f"in segment {gate['segment']}"
    if "min" in gate or "max" in gate:
        limits = [
            f"at {word} {metric_text(metric, gate[end])}"
            for end, word in (("min", "least"), ("max", "most"))
            if end in gate
        ]
        rule, found = (
            f"the {label(metric)} of {gate['model']} {place} must be {names(limits)}",
            metric_text(metric, gate["value"]),
        )
        found = f"It is {found}"
    else:
        other = gate.get("not_worse_than", "in the window before")
        rule = f"{gate['model']} must not be surely worse than {other}, by {label(metric)} {place}"
        value = number(gate["value"])
        relative = "not_worse_than" not in gate and metric != "cross_entropy"
        size = f"{share(abs(value))} of sales" if relative else amount(abs(value), digits=2)
        found = f"It is {'worse' if value > 0 else 'better'} by {size}"
    return f"{rule}. " + (f"Not checked: {gate['reason']}." if gate["reason"] else f"{found}.")


def lacking_scores(summary: Record) -> list[str]:
    """Why some models have no value for some scores."""
    owners: dict[tuple[str, str], list[str]] = {}
    for model in summary["models"]:
        for lack in model["unavailable"].items():
            owners.setdefault(lack, []).append(model["model"])
    sentences = []
    for (metric, reason), models in owners.items():
        whose = "" if len(models) == len(summary["models"]) else f" for {names(models)}"
        sentences.append(f"{METRICS[metric].label} cannot be given{whose}: {reason}.")
    return sentences
