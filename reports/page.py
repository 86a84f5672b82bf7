"""The view model of a report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ..metrics.catalog import Catalog, Metric
from . import grids
from .charts import geometry as charts
from .charts.geometry import Chart
from .grids import Grid
from .rendering import render
from .summary import Summary
from .summary.data import ScoringSettings
from .summary.records import Measured, Record
from .summary.scores import ByDate, ByHorizon, BySlice, Score
from .summary.spotlight import Surprise
from .summary.verdicts import Verdict
from .text import notes, wording
from .text.figures import amount, odds, share, shown_metrics, units

Row = TypeVar("Row", bound=Record)
_SURPRISES_OF_OTHERS = 3
_SURPRISES_OF_LEADER = 6
_SERVICE = ("service_level", "expected_service_level", "sure_service_level", "pinball")


@dataclass(frozen=True)
class Segment:
    name: str
    title: str
    span: str
    """Its range of sales rates, in words."""


@dataclass(frozen=True)
class SegmentView:
    segment: Segment
    n: int
    sales: float
    headline: str
    evidence: str
    verdict: Verdict
    remarks: list[str]
    leaderboard: Grid
    diagnostic: str
    apart: Grid | None
    pairwise: Grid | None
    money: Grid | None
    by_horizon: list[Chart]
    by_date: list[Chart]
    slices: list[Grid]
    by_stock: Grid | None
    pits: list[Chart]
    coverage: Grid | None
    service: Grid | None


@dataclass(frozen=True)
class Card:
    series_id: str
    headline: str
    detail: str
    chart: Chart | None


def _segments(settings: ScoringSettings, period: str) -> list[Segment]:
    limits = [f"{limit:.3g}" for limit in settings.segments.values()]
    per = {"hour": "an hour", "integer": "a period", "single": "a period"}.get(period, f"a {period}")
    segments = [Segment("all", "All series", "")]
    for name, low, high in zip(settings.segments, limits, [*limits[1:], None], strict=True):
        span = f"{low} or more" if high is None else f"under {high}" if low == "0" else f"{low} to {high}"
        title = f"{name.capitalize()} movers" if name in ("slow", "medium", "fast") else name
        segments.append(Segment(name, title, f"{span} {per}"))
    return segments


def _relative(rows: Sequence[Measured], metric: Metric, catalog: Catalog) -> Metric:
    """Relative to sales, a busy weekday or a large category does not pass for a bad forecast."""
    relative = catalog["relative_mrps"]
    return relative if metric.name == "mrps" and any(row[relative.name] > 0 for row in rows) else metric


def _trends(
    rows: Sequence[ByDate | ByHorizon], along: str, metric: Metric, catalog: Catalog, colours: dict[str, str]
) -> list[Chart]:
    if len({getattr(row, along) for row in rows}) < 2:
        return []
    metric = _relative(rows, metric, catalog)
    place = "by horizon" if along == "horizon" else "over time"
    drawn = [
        charts.trend_chart(
            f"{each.label} {place}",
            [(row.model, getattr(row, along), row[each.name]) for row in rows],
            each,
            colours,
            ticks=7 if along == "horizon" else 3,
        )
        for each in (metric, catalog["bias"])
    ]
    return [chart for chart in drawn if chart]


def _diagnostic(scores: list[Score]) -> str:
    if not any(row["cross_entropy"] == math.inf for row in scores):
        return ""
    finite = sorted((row.model, row.finite_cross_entropy) for row in scores)
    return ", ".join(f"{model} {amount(value)}" for model, value in finite if not math.isnan(value))


def _view(summary: Summary, segment: Segment, colours: dict[str, str]) -> SegmentView | None:
    def own(table: list[Row]) -> list[Row]:
        return [row for row in table if getattr(row, "segment", None) == segment.name]

    catalog = summary.catalog

    if not (scores := own(summary.scores)):
        return None
    (verdict,), (best,) = own(summary.verdicts), own(summary.best_attainable)
    metric, models = catalog[verdict.metric], [row.model for row in scores]
    overall = [model for model in colours if model in models]
    baseline = own(summary.baseline)
    remarks = wording.disagreements(verdict, catalog)
    caveat = wording.basis_caveat(verdict)
    if segment.name == "all":
        remarks += filter(None, [caveat, wording.fallback_caveat(summary), wording.baseline_sentence(baseline)])
    else:
        remarks += [caveat] if caveat and verdict.basis != summary.verdicts[0].basis else []
        beaten = any(row.skill > 0 for row in baseline)
        remarks += filter(None, [None if beaten else wording.baseline_sentence(baseline)])
    slices: dict[str, list[BySlice]] = {}
    for row in own(summary.slices):
        slices.setdefault(row.slice, []).append(row)
    pits = own(summary.calibration)
    tallest = max(max(row.pit) for row in pits)
    return SegmentView(
        segment,
        scores[0].n,
        scores[0].actual,
        wording.headline(verdict),
        wording.evidence(verdict, catalog),
        verdict,
        remarks,
        grids.leaderboard(scores, shown_metrics(summary), metric, best, baseline),
        _diagnostic(scores),
        grids.apart_grid(own(summary.apart), metric),
        grids.pairwise_grid(models, own(summary.pairwise)),
        grids.metric_grid(
            "In money", scores, [catalog[name] for name in ("weighted_mrps", "weighted_relative_mrps", "weighted_bias")]
        ),
        _trends(own(summary.by_horizon), "horizon", metric, catalog, colours),
        _trends(own(summary.by_date), "date", metric, catalog, colours),
        [grids.slice_grid(name, rows, overall, _relative(rows, metric, catalog)) for name, rows in slices.items()],
        grids.slice_grid("availability", own(summary.by_stock), overall, metric) if own(summary.by_stock) else None,
        [charts.pit_chart(row.model, row.pit, tallest, colours[row.model]) for row in pits],
        grids.coverage_grid(scores, catalog),
        grids.metric_grid("Service level", scores, [catalog[name] for name in _SERVICE]),
    )


def _surprises(summary: Summary, traces: dict[str, Any], colours: dict[str, str]) -> dict[str, list[Card]]:
    """For each model, its worst surprises of each kind in turn."""
    found: dict[str, list[tuple[int, int, Surprise]]] = {}
    for index, row in enumerate(summary.surprises):
        earlier = found.setdefault(row.model, [])
        earlier.append((sum(other.kind == row.kind for _, _, other in earlier), index, row))
    cards: dict[str, list[Card]] = {}
    for model, rows in found.items():
        shown = sorted(rows)[: _SURPRISES_OF_OTHERS if cards else _SURPRISES_OF_LEADER]
        cards[model] = []
        for _, index, row in sorted(shown, key=lambda item: item[1]):
            why = {
                "impossible": "Called impossible",
                "unlikely": f"A chance of {odds(row.cross_entropy)}",
                "missed": f"RPS {amount(row.rps, digits=3)}",
            }[row.kind]
            date = "" if row.date is None else f" on {row.date}".replace("T", " ")
            title = f"Forecast and sales of {row.series_id}"
            chart = charts.trace_chart(title, traces["surprises"].get(index, []), colours[model])
            detail = f"{why}; the median was {units(row.median)}"
            cards[model].append(Card(row.series_id, f"Sold {units(row.actual)}{date}", detail, chart))
    return cards


def _costliest(summary: Summary, traces: dict[str, Any], colours: dict[str, str]) -> list[Card]:
    return [
        Card(
            row.series_id,
            f"{share(row.share)} of the total",
            f"Cost {amount(row.cost, digits=3)}" + ("" if math.isnan(row.bias) else f"; bias {share(row.bias, True)}"),
            charts.trace_chart(
                f"Forecast and sales of {row.series_id}", traces["costliest"][index], colours[row.model]
            ),
        )
        for index, row in enumerate(summary.costliest)
    ]


def render_report(given: object, traces: dict[str, Any], title: str, published: str | None) -> str:
    summary = Summary.model_validate(given)
    ranking = list(dict.fromkeys([row.model for row in summary.scores] + [row.model for row in summary.rows]))
    colours = charts.colour_classes(ranking)
    settings = summary.provenance.settings
    segments = _segments(settings, summary.window.period)
    views = {segment.name: _view(summary, segment, colours) for segment in segments}
    by_rate = [
        charts.rate_chart(summary.by_rate, summary.catalog[name], colours) for name in ("relative_mae", "relative_mrps")
    ]
    shown = shown_metrics(summary)
    return render(
        "report.html",
        title=title,
        published=published,
        summary=summary,
        settings=settings,
        colours=colours,
        ranked=[row.model for row in summary.scores if row.segment == "all"],
        segments=segments,
        views=views,
        gates=[(gate.status, wording.gate_sentence(gate, summary.catalog)) for gate in summary.gates],
        warnings=notes.warnings(summary),
        accounting=grids.accounting_grid(summary, ranking),
        exclusions=[words for kind, words in notes.EXCLUSIONS.items() if any(kind in r.excluded for r in summary.rows)],
        notes=notes.grouped_notes(summary),
        lacking=wording.lacking_scores(summary),
        why_this_metric=summary.catalog[summary.verdicts[0].metric].gist,
        by_rate=[chart for chart in by_rate if chart],
        surprises=_surprises(summary, traces, colours),
        costliest=_costliest(summary, traces, colours),
        glossary=[
            each for each in summary.catalog.values() if each.meaning and (each in shown or not each.in_leaderboard)
        ],
    )
