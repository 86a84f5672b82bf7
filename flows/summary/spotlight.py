"""The outcomes that surprised each model, the series that cost the most, and their forecasts over time."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from ...reports.summary.spotlight import CostlySeries, Surprise
from ...sql.scores.rows import Span
from .comparison import Comparison

COSTLIEST_KEPT = 6
_CHARTED_MODELS = 12
_PERIODS_IN_TRACE = 56
_IN_TRACE = ["model", "series_id", "period", "horizon", "actual", "median", "low", "high"]


@dataclass(frozen=True, kw_only=True)
class Spotlight:
    surprises: list[Surprise]
    costliest: list[CostlySeries]
    traces: dict[str, Any]
    """For the page, a trace of each, by list and index."""


@dataclass(frozen=True, kw_only=True)
class _Subject:
    model: str
    span: Span
    period: int | None = None
    horizon: int | None = None


def spotlight(comparison: Comparison, order: list[str]) -> Spotlight:
    reader, calendar, newest = comparison.reader, comparison.rules.calendar, comparison.newest
    surprises = sorted(reader.surprises(comparison.models), key=lambda row: order.index(row.model))
    # Cross-entropy is in neither units nor money, so it does not say what a series costs.
    loss = comparison.catalog["wis" if comparison.metric.name == "wis" else "mrps"].sums[0]
    costliest = reader.costliest(loss, comparison.common, order[0], COSTLIEST_KEPT)

    subjects = {
        ("costliest", index): _Subject(
            model=order[0], span=Span(row.series_id, newest - 2 * _PERIODS_IN_TRACE + 1, newest)
        )
        for index, row in enumerate(costliest)
    }
    for index, row in enumerate(surprises):
        if row.model in order[:_CHARTED_MODELS]:
            last = min(row.period + _PERIODS_IN_TRACE // 4, newest)
            span = Span(row.series_id, last - _PERIODS_IN_TRACE + 1, last)
            subjects["surprises", index] = _Subject(model=row.model, span=span, period=row.period, horizon=row.horizon)
    return Spotlight(
        surprises=[Surprise(**vars(row), date=calendar.name(row.period)) for row in surprises],
        costliest=[
            CostlySeries(
                model=order[0],
                series_id=row.series_id,
                n=int(row.n),
                actual=row.actual,
                cost=row.cost,
                share=row.cost / row.total,
                bias=row.mean / row.actual - 1 if row.actual else math.nan,
            )
            for row in costliest
        ],
        traces=_traces(comparison, subjects),
    )


def _traces(comparison: Comparison, subjects: dict[tuple[str, int], _Subject]) -> dict[str, Any]:
    scores = defaultdict(list)
    for piece in comparison.reader.rows([subject.span for subject in subjects.values()]) if subjects else ():
        for score in piece.select([name for name in _IN_TRACE if name in piece.column_names]).to_pylist():
            scores[score["model"], score["series_id"]].append(score)
    traces: dict[str, Any] = {"costliest": {}, "surprises": {}}
    for (name, index), subject in subjects.items():
        traces[name][index] = _trace(comparison, subject, scores[subject.model, subject.span.series_id])
    return traces


def _trace(comparison: Comparison, subject: _Subject, scores: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each period, the forecast whose horizon is nearest to the subject's, or else the shortest."""

    def distance(score: dict[str, Any]) -> tuple[int, int]:
        horizon = score["horizon"] or 0
        return abs(horizon - (subject.horizon or 0)), horizon

    nearest = {score["period"]: score for score in sorted(scores, key=distance, reverse=True)}
    return [
        score | {"date": comparison.rules.calendar.name(period), "marked": period == subject.period}
        for period, score in sorted(nearest.items())
        if subject.span.first <= period <= subject.span.last
    ]
