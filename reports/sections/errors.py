"""Where the errors lie: by lag, over time, and by the user's own columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...metrics.catalog import Metric
from ..charts.geometry import trend_chart
from ..summary.records import Measured
from ..summary.scores import ByDate, ByHorizon
from ..tables import Table
from ..text.figures import metric_text
from ..text.periods import counted
from ..text.wording import label, sentences
from .base import Absent, Figure, PageSection, Report, Segment
from .slices import slice_tables, worst_slice

_LAG_TICKS = 7


@dataclass(frozen=True, kw_only=True)
class ErrorsView:
    figures: list[Figure]
    tables: list[Table]
    gaps: list[str]
    """Why a breakdown is missing."""


def section(report: Report) -> PageSection | Absent:
    views = {segment.name: _view(report, segment) for segment in report.segments}
    overall = views[report.overall.name]
    if not (overall.figures or overall.tables):
        return Absent("Breakdowns", sentences(*overall.gaps))
    return PageSection(
        name="errors", label="Where it errs", question="Where does it go wrong?", answer=_answer(report), view=views
    )


def _view(report: Report, segment: Segment) -> ErrorsView:
    lags, dates = segment.own(report.summary.by_horizon), segment.own(report.summary.by_date)
    metrics = [report.comparable([*lags, *dates]), *report.metrics("bias")]
    by_lag, by_date = lag_figures(report, lags, metrics), _date_figures(report, dates, metrics)
    tables, gaps = slice_tables(report, segment), []
    if not by_lag:
        gaps.append("All forecasts have the same lag." if lags else "No origin is given, so there are no lags.")
    if not by_date:
        gaps.append("All forecasts are for one period.")
    if by_lag + by_date and all(math.isnan(row["bias"]) for row in segment.scores):
        gaps.append("There is no bias to chart, as that needs forecast means and some sales.")
    if not tables:
        gaps.append("For a breakdown by category or store, give a table of series, or name columns in slices.")
    return ErrorsView(figures=by_lag + by_date, tables=tables, gaps=gaps)


def lag_figures(report: Report, rows: Sequence[ByHorizon], metrics: Sequence[Metric]) -> list[Figure]:
    if len({row.horizon for row in rows}) < 2:
        return []
    figures = []
    for metric in metrics:
        points = [(row.model, row.horizon, row[metric.name]) for row in rows]
        if chart := trend_chart(f"{metric.label} by lag", points, metric, report.colours, ticks=_LAG_TICKS):
            chart.x_title = f"Lag, in {report.period}s ahead"
            pooled = f"Each point holds {rows[0].horizons} lags, up to its own." if rows[0].horizons > 1 else None
            figures.append(Figure(chart, sentences(_how_to_read(metric), pooled)))
    return figures


def _date_figures(report: Report, rows: Sequence[ByDate], metrics: Sequence[Metric]) -> list[Figure]:
    if len({row.date for row in rows}) < 2:
        return []
    pooled = f"Each point holds {counted(rows[0].periods, report.period)}." if rows[0].periods > 1 else None
    figures = []
    for metric in metrics:
        points = [(row.model, row.date, row[metric.name]) for row in rows if row.date is not None]
        if chart := trend_chart(f"{metric.label} over time", points, metric, report.colours):
            shared = "A swing that all models share points to an odd period."
            figures.append(Figure(chart, sentences(_how_to_read(metric), shared, pooled)))
    return figures


def _how_to_read(metric: Metric) -> str:
    if metric.better == "zero":
        return "Above zero, a model forecasts too much."
    return f"{'Higher' if metric.better == 'higher' else 'Lower'} is better."


def _answer(report: Report) -> str:
    summary, overall = report.summary, report.overall
    lags = [row for row in overall.own(summary.by_horizon) if row.model == report.leader]
    dates = [row for row in overall.own(summary.by_date) if row.model == report.leader]
    metric, found = report.comparable([*lags, *dates]), []

    def text(row: Measured) -> str:
        return metric_text(metric, row[metric.name])

    lags = [row for row in lags if math.isfinite(row[metric.name])]
    dates = sorted((row for row in dates if math.isfinite(row[metric.name])), key=lambda row: row[metric.name])
    if len(lags) > 1:
        found.append(f"is {text(lags[0])} at lag {lags[0].horizon} and {text(lags[-1])} at lag {lags[-1].horizon}")
    if worst := worst_slice(report, metric):
        found.append(f"reaches {text(worst)} where {worst.slice} is {worst.value or 'empty'}")
    if not found and dates:
        found.append(f"runs from {text(dates[0])} to {text(dates[-1])} over time")
    return f"The {label(metric)} of {report.leader} {', and '.join(found)}." if found else "By lag, date and attribute."
