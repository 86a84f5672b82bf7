"""The sentences on verdicts, gates and scores, shared by the page, the terminal and Prefect."""

import math
from collections.abc import Iterable

from ...metrics.catalog import Catalog, Metric
from ..summary import Summary
from ..summary.scores import BaselineGain
from ..summary.verdicts import GateResult, Verdict
from .figures import amount, metric_text, share, units

_FORMS = {
    "poisson": "Poisson (a bare mean)",
    "negative_binomial": "negative binomial",
    "point": "certain",
    "pmf": "probability table",
    "samples": "samples",
    "quantiles": "quantiles",
}
_LARGE_GAP = 0.2
"""A reader who sees such a gap called unsure needs to be told why."""


def label(metric: Metric) -> str:
    """A metric's name within a sentence."""
    name = metric.label
    return name if name[:2].isupper() else name[0].lower() + name[1:]


def names(models: list[str], most: int = 3) -> str:
    shown = models if len(models) <= most else [*models[: most - 1], f"{len(models) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def form_names(forms: Iterable[str]) -> str:
    return ", ".join(_FORMS[form] for form in forms) or "nothing scored"


def headline(verdict: Verdict) -> str:
    if verdict.leader is None:
        return "No model can be ranked"
    if verdict.runner_up is None:
        return f"{verdict.leader} is the only model"
    if verdict.decided:
        return f"{verdict.leader} is best"
    return "Too close to call on so little data" if verdict.basis == "none" else "Too close to call"


def evidence(verdict: Verdict, catalog: Catalog) -> str:
    """The size of the gap, and its interval."""
    leader, second, metric = verdict.leader, verdict.runner_up, label(catalog[verdict.metric])
    if leader is None:
        return f"Every model's {metric} is infinite or undefined."
    if second is None:
        return "There is no other to compare it with on the same forecasts."
    if verdict.gap == math.inf:
        return f"Every other model called some outcome impossible, which makes its {metric} infinite."
    if not verdict.gap:
        return f"{leader} and {second} have the same {metric}."
    size = f"Its {metric} is" if verdict.decided else f"The {metric} of {leader} is"
    size += f" {share(verdict.skill)} lower than that of {second}"
    if verdict.interval is None:
        return f"{size}, on too little data for an interval."
    low, high = map(share, verdict.interval)
    confidence = f"{100 * verdict.confidence:.3g}%"
    others = [model for model in verdict.not_ruled_out if model != second]
    rest = f" It is not surely ahead of {names(verdict.not_ruled_out)}." if others else ""
    if verdict.interval[0] <= 0 and verdict.skill > _LARGE_GAP:
        rest = f" The gap is large, but rests on few series or dates.{rest}"
    elif verdict.interval[0] > 0 and second in verdict.not_ruled_out:
        rest = f" That MRPS is a rough estimate, and WIS does not confirm the lead.{rest}"
    return f"{size} ({confidence} interval: {low} to {high}).{rest}"


def verdict_sentence(verdict: Verdict, catalog: Catalog) -> str:
    return f"{headline(verdict)}. {evidence(verdict, catalog)}"


def disagreements(verdict: Verdict, catalog: Catalog) -> list[str]:
    found = []
    if verdict.leader and (others := verdict.other_leaders):
        favoured = [f"{label(catalog[metric])} favours {model}" for metric, model in others.items()]
        found.append(
            f"The scores disagree: {label(catalog[verdict.metric])} favours {verdict.leader}, but {names(favoured)}."
        )
    if verdict.mae_is_blind:
        found.append("MAE is blind here: nearly all medians are zero, so it scores any model like one that says zero.")
    return found


def basis_caveat(verdict: Verdict) -> str | None:
    return {
        "series": "There are too few periods for the horizons, so this rests mostly on differences between series. "
        "It may not carry over to other dates.",
        "time": "There are too few series, so this rests on differences over time. It may not hold for others.",
    }.get(verdict.basis if verdict.runner_up else "")


def fallback_caveat(summary: Summary) -> str | None:
    """Why the ranking does not follow `rank_by`."""
    asked, metric = summary.provenance.settings.rank_by, summary.verdicts[0].metric
    if metric == "wis":
        levels = len(summary.provenance.settings.levels)
        return f"With quantile forecasts, all models are ranked by WIS on the {levels} levels that they share."
    ranked = {row.model for row in summary.scores}
    if any("quantiles" in model.forms for model in summary.models if model.model in ranked):
        return "The quantile models share fewer than three levels, so all are ranked by MRPS, estimated for those."
    return None if asked == metric else "Too many forecasts have no cross-entropy, so all are ranked by MRPS."


def baseline_sentence(rows: list[BaselineGain]) -> str | None:
    """From one segment's rows of `baseline`, best first."""
    if not rows:
        return None
    ahead = [row for row in rows if row.skill > 0]
    if not ahead:
        return "No model beats the built-in baseline, a trailing average of sales."
    behind = [row.model for row in rows if row not in ahead]
    sentence = f"{ahead[0].model} scores {share(ahead[0].skill)} better than the built-in baseline."
    return sentence + (f" The baseline is not beaten by {names(behind)}." if behind else "")


def gate_sentence(gate: GateResult, catalog: Catalog) -> str:
    metric, place = catalog[gate.metric], "overall" if gate.segment == "all" else f"in segment {gate.segment}"
    if gate.min is not None or gate.max is not None:
        limits = [
            f"at {word} {metric_text(metric, limit)}"
            for limit, word in ((gate.min, "least"), (gate.max, "most"))
            if limit is not None
        ]
        rule, found = (
            f"the {label(metric)} of {gate.model} {place} must be {names(limits)}",
            metric_text(metric, gate.value),
        )
        found = f"It is {found}"
    else:
        other = gate.not_worse_than or "in the window before"
        rule = f"{gate.model} must not be surely worse than {other}, by {label(metric)} {place}"
        value = gate.value
        relative = not gate.not_worse_than and metric.name != "cross_entropy"
        size = f"{share(abs(value))} of sales" if relative else amount(abs(value), digits=2)
        found = f"It is {'worse' if value > 0 else 'better'} by {size}" if value else "It scores the same"
        found += ", which could be chance" * (value > 0 and gate.status == "passed")
    if math.isnan(gate.value):
        return f"{rule}. Not checked: {gate.reason}."
    if gate.n:
        found += f", on the {units(gate.n)} forecasts that " + ("they share" if gate.not_worse_than else "it made")
    return f"{rule}. {found}" + (f"; {gate.reason}." if gate.reason else ".")


def lacking_scores(summary: Summary) -> list[str]:
    """Why some models have no value for some scores."""
    owners: dict[tuple[str, str], list[str]] = {}
    for model in summary.models:
        for lack in model.unavailable.items():
            owners.setdefault(lack, []).append(model.model)
    sentences = []
    for (metric, reason), models in owners.items():
        whose = "" if len(models) == len(summary.models) else f" for {names(models)}"
        sentences.append(f"{summary.catalog[metric].label} cannot be given{whose}: {reason}.")
    return sentences
