"""The index: the state of the runs, the latest verdict, the ranking over time, and every report."""

import datetime
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...metrics.catalog import built_in
from ..charts import geometry as charts
from ..rendering import render
from ..text.figures import amount, share
from ..text.wording import names
from .changes import changes
from .entry import Entry, before, latest_of
from .status import HEADLINES, Status
from .trend import Trend, TrendStep

_REPORTS_UNFOLDED = 10
_MODELS_NAMED = 3
LATE_AFTER = datetime.timedelta(hours=1)
"""A scheduled run that has not ended this long after it was due is called late."""


@dataclass(frozen=True, kw_only=True)
class TrendView:
    trend: Trend
    models: list[str]
    sentence: str
    figures: list[tuple[charts.Chart, str]]
    write: Callable[[float], str]


def render_index(
    title: str, entries: Sequence[Entry], damaged: Sequence[str], status: Status, trend: Trend | None
) -> str:
    """`entries` come in the order of their publication."""
    latest = latest_of(entries)
    previous = before(latest, entries) if latest else None
    steps = trend.steps if trend else []
    in_trend = [model for step in reversed(steps) for model in step.scores]
    colours = charts.colour_classes(list(dict.fromkeys([*(latest.ranking if latest else ()), *in_trend])))
    return render(
        "index.html",
        title=title,
        status=status,
        headlines=HEADLINES,
        late_from=status.next_run and status.next_run + LATE_AFTER,
        latest=latest,
        previous=previous,
        changes=changes(previous, latest) if latest and previous else [],
        trend=_trend_view(trend, colours) if trend and len(steps) > 1 else None,
        colours=colours,
        reports=_by_dates(entries),
        unfolded=_REPORTS_UNFOLDED,
        damaged=damaged,
        heading=_heading,
        names=names,
    )


def _heading(date: str | int, unit: str) -> tuple[str, str]:
    """A step's name in two short lines."""
    if isinstance(date, int):
        return str(date), ""
    day = datetime.date.fromisoformat(date)
    return f"{day:%b}" if unit in ("month", "quarter", "year") else f"{day.day} {day:%b}", str(day.year)


def _by_dates(entries: Sequence[Entry]) -> list[list[Entry]]:
    """The versions of each report, newest first, from the report that ends last to the one that ends first."""

    def subject(entry: Entry) -> tuple[object, ...]:
        last, first = entry.dates
        return last, entry.usual, not entry.chosen, first, entry.name if entry.chosen else ""

    ordered = sorted(entries, key=lambda entry: (subject(entry), entry.name), reverse=True)
    return [list(versions) for _, versions in itertools.groupby(ordered, subject)]


def _trend_view(trend: Trend, colours: dict[str, str]) -> TrendView:
    models = [model for model in colours if any(model in step.scores for step in trend.steps)]

    def chart(title: str, like: str, values: Callable[[TrendStep], dict[str, float]]) -> charts.Chart | None:
        """`like` names a metric with the same unit, as the ranking metric may be a user's own."""
        rows = [(model, step.last, values(step).get(model, math.nan)) for step in trend.steps for model in models]
        return charts.trend_chart(title, rows, built_in()[like], colours)

    ranking = chart(trend.label, "relative_mrps" if trend.is_share else "mrps", lambda step: step.scores)
    bias = chart("Bias", "bias", lambda step: step.bias)
    figures = [
        (ranking, f"One point for each {trend.unit}, at its last scored date. Lower is better."),
        (bias, "Above zero, the model forecast more than was sold."),
    ]
    return TrendView(
        trend=trend,
        models=models,
        sentence=_leads_sentence(trend),
        figures=[(chart, caption) for chart, caption in figures if chart],
        write=share if trend.is_share else amount,
    )


def _leads_sentence(trend: Trend) -> str:
    leads, steps = trend.leads().most_common(), f"{len(trend.steps)} {trend.unit}s"
    if not leads:
        return f"No model came first against another in these {steps}."
    (leader, count), *others = leads
    if count == len(trend.steps):
        return f"{leader} came first in {'both' if count == 2 else 'all'} {steps.removeprefix('2 ')}."
    parts = [f"{leader} came first in {count} of {steps}", *(f"{model} in {n}" for model, n in others)]
    if len(parts) > _MODELS_NAMED:
        parts[_MODELS_NAMED:] = [f"others in {sum(n for _, n in leads[_MODELS_NAMED:])}"]
    return ", ".join(parts) + "."
