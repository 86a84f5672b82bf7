"""The top of the page: which model to use, overall and in each segment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...metrics.findings import ALL
from ..charts.leads import Interval, LeadBar, lead_bar
from ..summary.verdicts import Decision, Verdict
from ..tables import accuracy
from ..text import notes, verdicts, wording
from ..text.figures import gain, score_text, share
from .base import Report, Segment


@dataclass(frozen=True, kw_only=True)
class AdviceView:
    headline: str
    evidence: str
    bar: LeadBar | None


@dataclass(frozen=True, kw_only=True)
class Call:
    segment: Segment
    share_of_sales: float
    headline: str
    evidence: str
    wins: str | None
    remarks: list[str]
    bar: LeadBar | None
    advice: AdviceView | None


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    hint: str


@dataclass(frozen=True, kw_only=True)
class DecisionView:
    selection: str
    failed_gates: list[str]
    other_gates: list[tuple[str, str]]
    doubts: list[str]
    warnings: int
    overall: Call
    tiles: list[Tile]
    segments: list[Call]
    on_segments: list[str]


def decision(report: Report) -> DecisionView:
    summary = report.summary
    gates = [(gate.status, verdicts.gate_sentence(gate, summary)) for gate in summary.gates]
    overall, *segments = (_call(report, segment) for segment in report.segments)
    return DecisionView(
        selection=wording.selection(summary),
        failed_gates=[sentence for status, sentence in gates if status == "failed"],
        other_gates=[gate for gate in gates if gate[0] != "failed"],
        doubts=verdicts.doubts_to_mend(summary),
        warnings=len(notes.warnings(summary)),
        overall=overall,
        tiles=[] if overall.segment.verdict.standing == "doubtful" else _tiles(report),
        segments=segments,
        on_segments=_on_segments(report),
    )


def _remarks(report: Report, segment: Segment) -> list[str]:
    summary, verdict, overall = report.summary, segment.verdict, report.overall.verdict
    baseline = segment.own(summary.baseline) if segment.sales else []
    found: list[str | None] = [*verdicts.remarks(verdict, summary)]
    if segment is report.overall:
        found += [verdicts.basis_caveat(verdict), verdicts.fallback_caveat(summary)]
        if any(total.sent for total in summary.totals):
            found.append("Some rows are totals of others. This verdict is on the bottom level alone.")
    else:
        found += [verdicts.basis_caveat(verdict)] if verdict.basis != overall.basis else []
        baseline = [] if any(row.skill > 0 for row in baseline) else baseline
    return list(filter(None, [*found, wording.baseline_sentence(baseline)]))


def _scale(rows: Sequence[Verdict | Decision], segment: str) -> list[Interval]:
    """The segments' bars stand in a column, and share a scale. The overall one has its own."""
    return [row.interval for row in rows if (row.segment == ALL) == (segment == ALL)]


def _call(report: Report, segment: Segment) -> Call:
    summary, verdict, sales = report.summary, segment.verdict, report.overall.sales
    colour = report.colours[segment.models[0]] if verdict.standing in ("best", "ahead") else "rest"
    bar = lead_bar(verdict.skill_against, verdict.interval, _scale(summary.verdicts, segment.name), colour)
    return Call(
        segment=segment,
        share_of_sales=segment.sales / sales if sales else math.nan,
        headline=verdicts.headline(verdict),
        evidence=verdicts.evidence(verdict, summary),
        wins=verdicts.wins(verdict),
        remarks=_remarks(report, segment),
        bar=None if verdict.standing == "doubtful" else bar,
        advice=next((_advice(report, each) for each in segment.own(summary.decisions)), None),
    )


def _advice(report: Report, found: Decision) -> AdviceView:
    colour = report.colours.get(found.challenger or "", "rest") if found.advice == "switch" else "rest"
    bar = lead_bar(found.skill, found.interval, _scale(report.summary.decisions, found.segment), colour)
    return AdviceView(
        headline=verdicts.decision_headline(found),
        evidence=verdicts.decision_evidence(found, report.summary),
        bar=None if found.reason else bar,
    )


def _tiles(report: Report) -> list[Tile]:
    """The leader's figures that a planner is asked for."""
    best, metric = report.overall.scores[0], report.comparable(report.overall.scores)
    tiles = [Tile(metric.label, score_text(best, metric), "lower is better")]
    if best["wape"] <= 1:
        tiles.append(Tile("Accuracy", accuracy(best["wape"]), "1 − WAPE"))
    if not math.isnan(bias := best["bias"]):
        side = "forecast above sales" if bias > 0 else "forecast below sales" if bias else "forecast equals sales"
        tiles.append(Tile("Bias", share(bias, signed=True), side))
    for row in report.overall.own(report.summary.baseline):
        if row.model == best.model and best.actual and not math.isnan(row.skill):
            tiles.append(Tile("Gain on baseline", gain(row.skill), "over a trailing average"))
    return tiles


def _on_segments(report: Report) -> list[str]:
    """Why a segment has no row of its own."""
    filled = [segment.name for segment in report.filled]
    empty = [f"{title} ({span})" for name, (title, span) in report.names.items() if name not in filled]
    if empty and len(report.segments) == 1:
        only = report.filled[-1]
        return [f"All compared forecasts fall in one segment: {only.title} ({only.span})."]
    return [f"{each}: no compared forecast falls in this segment." for each in empty]
