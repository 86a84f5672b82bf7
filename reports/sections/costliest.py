"""The series in which the leader has most to gain."""

import math
from dataclasses import dataclass

from ..charts.traces import newest_forecasts, window_chart
from ..summary.spotlight import CostlySeries
from ..text.figures import roughly, share
from ..text.periods import counted
from ..text.wording import label, sentences
from .base import Absent, PageSection, Report
from .cards import Card, band_name, series_link


@dataclass(frozen=True, kw_only=True)
class CostliestView:
    note: str
    band: str
    cards: list[Card]


def section(report: Report) -> PageSection | Absent:
    rows, explorer, weight = report.summary.costliest, report.explorer, report.summary.provenance.settings.weight
    if not rows:
        return Absent("Costliest series", f"{report.leader} made no error{f' that has a {weight}' if weight else ''}.")
    count = f"{len(rows)} of {counted(explorer.total, 'series', 'series')}"
    answer = f"{count} hold {share(sum(row.share for row in rows))} of the error of {report.leader}."
    if len(rows) in (1, explorer.total):
        answer = f"Series {rows[0].series_id} holds {share(rows[0].share)} of the error of {report.leader}."
    note = sentences(
        f"A series' error is its {label(report.summary.catalog[explorer.metric])} added up over all its forecasts"
        + (f", and multiplied by its {weight}." if weight else "."),
        "Start here to improve the model.",
    )
    view = CostliestView(note=note, band=band_name(report, report.leader), cards=[_card(report, row) for row in rows])
    return PageSection(
        name="costliest", label="Costliest", question="Which series cost the most?", answer=answer, view=view
    )


def _card(report: Report, row: CostlySeries) -> Card:
    explorer, weight = report.explorer, report.summary.provenance.settings.weight
    cost = f"An error of {roughly(row.cost)} units" + (f" × {weight}" if weight else "")
    bias = "" if math.isnan(row.bias) else f", and a bias of {share(row.bias, signed=True)}"
    drawn = newest_forecasts(explorer, row.series_id, row.model)
    return Card(
        series_id=row.series_id,
        link=series_link(report, row.series_id, model=row.model),
        headline=f"{share(row.share)} of all error",
        detail=sentences(f"{cost}{bias}, over {counted(row.n, 'forecast')}.", drawn.describe(row.n) if drawn else None),
        chart=window_chart(drawn, report.colours[row.model]) if drawn else None,
    )
