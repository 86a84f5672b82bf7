"""The sentences on verdicts, doubts, decisions and gates, shared by the page, the terminal and messages."""

import math

from ...metrics.findings import ALL, Form
from ...metrics.ranking.contest import LEVEL_WITHIN
from ...metrics.ranking.doubts import FLAWS
from ..summary import Summary
from ..summary.verdicts import Decision, Doubt, GateResult, Verdict
from .figures import metric_text, share, units
from .periods import counted, period_word
from .wording import label, names, sentences

_SIDES = {"lower": "the model that forecasts less", "higher": "the model that forecasts more"}


def headline(verdict: Verdict) -> str:
    if verdict.leader is None:
        return "No model can be ranked"
    if verdict.runner_up is None:
        return f"{verdict.leader} is the only model"
    return {
        "doubtful": "No winner: the data is in doubt",
        "best": f"{verdict.leader} is best",
        "level": f"{names([verdict.leader, *verdict.not_ruled_out])} are level",
        "ahead": f"{verdict.leader} is ahead on these dates",
        "open": "Too close to call on so little data" if verdict.basis == "none" else "Too close to call",
    }[verdict.standing]


def evidence(verdict: Verdict, summary: Summary) -> str:
    """The size of the lead, how sure it is, and what follows from that."""
    leader, other, metric = verdict.leader, verdict.against or verdict.runner_up, _label(verdict.metric, summary)
    if leader is None:
        return f"Every model's {metric} is infinite or undefined."
    if other is None:
        return "There is no other to compare it with on the same forecasts."
    if verdict.standing == "doubtful":
        flaws = names([FLAWS[kind].gist for kind in verdict.doubts], len(FLAWS))
        return f"{leader} has the lowest {metric}, but {flaws} could explain that."
    if verdict.gap == math.inf:
        return f"Every other model called some outcome impossible, which makes its {metric} infinite."
    if verdict.against and math.isnan(verdict.skill_against):
        return f"{leader} leads, but {other} has no {metric} to compare with."
    if not verdict.gap and other == verdict.runner_up:
        return f"{leader} and {other} have the same {metric}."
    whose = f"Its {metric}" if verdict.standing in ("best", "ahead") else f"The {metric} of {leader}"
    size = f"{whose} is {share(verdict.skill_against if verdict.against else verdict.skill)} lower than that of {other}"
    if verdict.interval is None:
        return f"{size}, on too little data for an interval."
    return sentences(f"{size} ({_interval(verdict.interval)}).", _outlook(verdict, summary))


def _outlook(verdict: Verdict, summary: Summary) -> str:
    if verdict.standing == "best":
        return ""
    if verdict.standing == "level":
        return f"Any gap is under {LEVEL_WITHIN:.0%}, so either will do."
    wait = _wait(verdict.periods_needed, summary)
    if verdict.standing == "ahead":
        return sentences("That is sure across series, but not yet across time.", wait)
    if verdict.interval and verdict.interval[0] > 0:
        return "That MRPS is a rough estimate, and WIS does not confirm the lead."
    race = f"Still in the race: {names([str(verdict.leader), *verdict.not_ruled_out], 5)}."
    if verdict.ruled_out:
        return sentences(race, f"Ruled out: {names(verdict.ruled_out, 5)}.", wait)
    return sentences(race if len(verdict.not_ruled_out) > 1 else None, wait)


def verdict_sentence(verdict: Verdict, summary: Summary) -> str:
    return f"{headline(verdict)}. {evidence(verdict, summary)}"


def wins(verdict: Verdict) -> str | None:
    """How widely the lead is spread."""
    shares = {"series": verdict.series_won, "periods": verdict.periods_won}
    won = [f"{value:.0%} of the {name}" for name, value in shares.items() if not math.isnan(value)]
    if not won or verdict.standing == "doubtful":
        return None
    return f"{verdict.leader} beat {verdict.against} in {names(won)}."


def remarks(verdict: Verdict, summary: Summary) -> list[str]:
    """Where the lead comes from, and which other scores would mislead."""
    found = []
    if points := verdict.on_points:
        source = {"points": "the points", "spread": "the spread", "both": "both the points and the spread"}
        alone = "the two tie" if not points.skill and points.leader == verdict.leader else f"{points.leader} leads"
        found.append(
            f"The forms differ. The lead of {verdict.leader} over {verdict.runner_up} comes from "
            f"{source[points.lead_from]}: on the points alone, {alone}"
            + (f" by {share(points.skill)}." if points.leader == verdict.leader and points.skill else ".")
        )
    if verdict.leader and verdict.other_leaders:
        backers: dict[str, list[str]] = {}
        for metric, model in verdict.other_leaders.items():
            backers.setdefault(model, []).append(_label(metric, summary))
        favoured = [_favour(model, *labels) for model, labels in backers.items()]
        metric = _label(verdict.metric, summary)
        found.append(f"The scores disagree: {metric} favours {verdict.leader}, but {names(favoured, 4)}.")
    if verdict.mae_is_blind:
        found.append("MAE is blind here: nearly all medians are zero, so it scores any model like one that says zero.")
    if verdict.wape_favours_low:
        found.append("WAPE rewards a forecast that is too low here, because slow movers mostly sell nothing.")
    return found


def _favour(model: str, metric: str, *others: str) -> str:
    also = f" (as {'do' if len(others) > 1 else 'does'} {names(others)})" if others else ""
    return f"{metric} favours {model}{also}"


def basis_caveat(verdict: Verdict) -> str | None:
    return {
        "series": "There are too few periods for the horizons, so this rests mostly on differences between series. "
        "It may not carry over to other dates.",
        "time": "There are too few series, so this rests on differences over time. It may not hold for others.",
    }.get(verdict.basis if verdict.runner_up else "")


def fallback_caveat(summary: Summary) -> str | None:
    """Why the ranking does not follow `rank_by`."""
    settings, metric = summary.provenance.settings, summary.verdicts[0].metric
    ranked = {row.model for row in summary.scores}
    has_quantiles = any(Form.QUANTILES in facts.forms for facts in summary.models if facts.model in ranked)
    if has_quantiles and metric == "wis":
        levels = len(settings.levels)
        return f"With quantile forecasts, all models are ranked by WIS on the {levels} levels that they share."
    if has_quantiles and metric == "mrps":
        return "The quantile models share fewer than three levels, so all are ranked by MRPS, estimated for those."
    if settings.rank_by == metric:
        return None
    asked, used = _label(settings.rank_by, summary), _label(metric, summary)
    return f"Too many forecasts have no {asked}, so all are ranked by {used}."


def doubt_sentence(doubt: Doubt) -> str:
    flaw = FLAWS[doubt.kind]
    dates = "" if doubt.first is None else f", from {doubt.first} to {doubt.last}"
    dates = f", on {doubt.first}" if dates and doubt.first == doubt.last else dates
    found = f"{units(doubt.n)} forecasts {flaw.rows}{dates}. That puts {share(doubt.at_stake)} of the sales at stake"
    side = _SIDES.get(doubt.favours, doubt.model)
    found += f", and favours {side}." if side else "."
    if doubt.accepted:
        return f"{found} The settings accept it."
    if not doubt.explains_lead:
        return f"{found} It does not explain the lead."
    return f'{found} {flaw.remedy} If the data is right, set accept = ["{doubt.kind}"] in [evaluation].'


def doubts_to_mend(summary: Summary) -> list[str]:
    """One sentence for each kind of doubt that withholds a winner, from the widest segment in which it does."""
    widest = {doubt.kind: doubt for doubt in reversed(summary.doubts) if doubt.explains_lead}
    return [
        ("" if doubt.segment == ALL else f"In segment {doubt.segment}, ") + doubt_sentence(doubt)
        for doubt in reversed(widest.values())
    ]


def decision_headline(decision: Decision) -> str:
    return {
        "switch": f"Switch to {decision.challenger}",
        "keep": f"Keep {decision.champion}",
        "wait": f"Wait, and keep {decision.champion} for now",
    }[decision.advice]


def decision_evidence(decision: Decision, summary: Summary) -> str:
    if decision.reason:
        return f"{decision.reason[0].upper()}{decision.reason[1:]}."
    metric, challenger = _label(summary.verdicts[0].metric, summary), decision.challenger
    if not decision.skill:
        return f"{challenger} has the same {metric}."
    size = f"The {metric} of {challenger} is {share(abs(decision.skill))} {'lower' if decision.skill > 0 else 'higher'}"
    size += f" than that of {decision.champion}"
    if decision.interval is None:
        return f"{size}, on too little data for an interval." if decision.advice == "wait" else f"{size}."
    size += f" ({_interval(decision.interval, ' of its gain')})."
    if decision.standing == "level":
        return f"{size} The two are level."
    return sentences(size, _wait(decision.periods_needed, summary))


def decision_sentence(decision: Decision, summary: Summary) -> str:
    return f"{decision_headline(decision)}. {decision_evidence(decision, summary)}"


def gate_sentence(gate: GateResult, summary: Summary) -> str:
    rule = _gate_rule(gate, summary)
    if math.isnan(gate.value):
        return f"{rule}. Not checked: {gate.reason}."
    other = gate.not_worse_than or gate.better_than
    if other is None and not gate.not_worse_than_before:
        found = f"It is {metric_text(summary.catalog[gate.metric], gate.value)}"
    elif gate.value:
        size = f" by {share(abs(gate.worse_by))}" if math.isfinite(gate.worse_by) else ""
        found = f"It is {'worse' if gate.value > 0 else 'better'}{size}"
        by_chance = gate.status == "passed" if gate.value > 0 else gate.status == "failed" and not gate.reason
        if by_chance:
            found += ", which could be chance"
    else:
        found = "It scores the same"
    if gate.n:
        found += f", on the {units(gate.n)} forecasts that {'they share' if other else 'it made'}"
    return f"{rule}. {found}" + (f"; {gate.reason}." if gate.reason else ".")


def _gate_rule(gate: GateResult, summary: Summary) -> str:
    place = "overall" if gate.segment == ALL else f"in segment {gate.segment}"
    place += f" for the total {gate.total}" if gate.total else ""
    metric = _label(gate.metric, summary)
    if gate.better_than is not None:
        return f"{gate.model} must be surely better than {gate.better_than}, by {metric} {place}"
    if gate.not_worse_than is not None or gate.not_worse_than_before:
        return (
            f"{gate.model} must not be worse than {gate.not_worse_than or 'in the window before'}, by {metric} {place}"
        )
    ends = {"at least": gate.min, "at most": gate.max}
    limits = [
        f"{word} {metric_text(summary.catalog[gate.metric], end)}" for word, end in ends.items() if end is not None
    ]
    return f"the {metric} of {gate.model} {place} must be {names(limits)}"


def _label(metric: str, summary: Summary) -> str:
    return label(summary.catalog[metric]) if metric in summary.catalog else metric


def _interval(interval: tuple[float, float], of: str = "") -> str:
    return f"95% interval{of}: {share(interval[0])} to {share(interval[1])}"


def _wait(periods: int | None, summary: Summary) -> str:
    if periods is None:
        return ""
    more = counted(periods, f"more {period_word(summary.window.period)}")
    return f"About {more} in the window would settle it."
