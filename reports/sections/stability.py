"""How much the forecasts move from one origin to the next, and whether that helps."""

import math
from dataclasses import dataclass

from ..summary.scores import Score
from ..tables import Table, models_table
from ..text.figures import share
from ..text.wording import lacking_scores, sentences
from .base import Absent, Figure, PageSection, Report, Segment
from .errors import lag_figures

_METRICS = ("instability", "revision_gain")
_NOTICEABLE = 0.001
"""A smaller gain would be written as 0.0%."""


@dataclass(frozen=True, kw_only=True)
class StabilityView:
    table: Table | None
    figures: list[Figure]


def section(report: Report) -> PageSection | Absent:
    revised = [row for row in report.overall.scores if not math.isnan(row["instability"])]
    if not revised:
        lacking = lacking_scores(report.summary, report.metrics(*_METRICS))
        return Absent(
            "Stability", sentences(*lacking) or "This needs a date with forecasts above zero from two origins."
        )
    views = {segment.name: _view(report, segment) for segment in report.segments}
    return PageSection(
        name="stability",
        label="Stability",
        question="Do the forecasts hold still?",
        answer=_answer(revised[0]),
        view=views,
    )


def _answer(best: Score) -> str:
    moved, gain = best["instability"], best["revision_gain"]
    if not moved:
        return f"{best.model} never changes its number for a date."
    effect = ""
    if abs(gain) >= _NOTICEABLE:
        effect = f", which {'cut' if gain > 0 else 'raised'} its error by {share(abs(gain))}"
    return f"{best.model} moves by {share(moved)} from one origin to the next{effect}."


def _view(report: Report, segment: Segment) -> StabilityView:
    metrics = report.metrics(*_METRICS)
    note = sentences(*(f"{metric.label}: {metric.meaning}" for metric in metrics))
    revised = [row for row in segment.own(report.summary.by_horizon) if not math.isnan(row["instability"])]
    return StabilityView(
        table=models_table("Stability", segment.scores, metrics, note=note),
        figures=lag_figures(report, revised, metrics),
    )
