"""How much the forecasts move from one origin to the next, and whether that helps."""

import math
from dataclasses import dataclass

from ..tables import Table, models_table
from ..text.figures import share
from ..text.wording import lacking_scores, sentences
from .errors import lag_figures
from .report import Absent, Figure, Report, Section, Segment

_METRICS = ("instability", "revision_gain")


@dataclass(frozen=True, kw_only=True)
class StabilityView:
    table: Table | None
    figures: list[Figure]


def section(report: Report) -> Section | Absent:
    revised = [row for row in report.overall.scores if not math.isnan(row["instability"])]
    if not revised:
        lacking = lacking_scores(report.summary, report.metrics(*_METRICS))
        return Absent(
            "Stability", sentences(*lacking) or "This needs the same date forecast from more than one origin."
        )
    moved, gain = revised[0]["instability"], revised[0]["revision_gain"]
    effect = f"which {'cut' if gain > 0 else 'raised'} its error by {share(abs(gain))}" if abs(gain) > 0 else None
    answer = ", ".join(
        filter(None, [f"{revised[0].model} moves by {share(moved)} from one origin to the next", effect])
    )
    views = {segment.name: _view(report, segment) for segment in report.segments}
    return Section(
        name="stability", label="Stability", question="Do the forecasts hold still?", answer=f"{answer}.", view=views
    )


def _view(report: Report, segment: Segment) -> StabilityView:
    metrics = report.metrics(*_METRICS)
    note = sentences(*(f"{metric.label}: {metric.meaning}" for metric in metrics))
    revised = [row for row in segment.own(report.summary.by_horizon) if not math.isnan(row["instability"])]
    return StabilityView(
        table=models_table("Stability", segment.scores, metrics, note=note),
        figures=lag_figures(report, revised, metrics),
    )
