"""Whether a segment is forecast badly, or only sells too little to be forecast well."""

from ..charts.geometry import rate_chart
from ..text.figures import share
from .base import Absent, Figure, PageSection, Report

_CAPTIONS = {
    "relative_mrps": "The dashed curve is what chance alone would cost if sales were Poisson at a steady rate. Judge "
    "a model by its distance above the curve, not by its height. Real demand varies more, so fast movers rarely come "
    "close.",
    "relative_mae": "Where most periods sell nothing, even a perfect forecast has a median of 0, and scores 100%.",
}


def section(report: Report) -> PageSection | Absent:
    rows = report.summary.by_rate
    figures = [
        Figure(chart, _CAPTIONS[metric.name])
        for metric in report.metrics(*_CAPTIONS)
        if (chart := rate_chart(rows, metric, report.colours, f"Mean sales, in units per {report.period}"))
    ]
    if not figures:
        return Absent("Errors by rate of sales", "This needs enough forecasts of series that sell at different rates.")
    return PageSection(
        name="rates",
        label="Slow or bad",
        question="Is a segment bad, or only slow?",
        answer=_answer(report),
        view=figures,
    )


def _answer(report: Report) -> str:
    """On the slowest segment, which always looks the worst."""
    for segment in report.filled[1:]:
        (floor,), best = segment.own(report.summary.best_attainable), segment.scores[0]
        if floor["relative_mrps"] <= best["relative_mrps"]:
            return (
                f"{segment.title}: {best.model} has a relative MRPS of {share(best['relative_mrps'])}, and chance "
                f"alone would give {share(floor['relative_mrps'])}."
            )
    return "Errors against the rate of sales, beside what chance alone would cost."
