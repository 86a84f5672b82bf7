"""The view model of a report."""

from dataclasses import dataclass

from ..metrics.catalog import METRICS
from . import grids
from .charts import geometry as charts
from .charts.geometry import Chart
from .grids import Grid
from .rendering import render
from .text import notes, wording
from .text.figures import Record, amount, number, odds, share, shown_metrics, units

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
    verdict: Record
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


def _segments(settings: Record, period: str) -> list[Segment]:
    limits = [f"{limit:.3g}" for limit in settings["segments"].values()]
    per = {"hour": "an hour", "integer": "a period", "single": "a period"}.get(period, f"a {period}")
    segments = [Segment("all", "All series", "")]
    for name, low, high in zip(settings["segments"], limits, [*limits[1:], None], strict=True):
        span = f"{low} or more" if high is None else f"under {high}" if low == "0" else f"{low} to {high}"
        title = f"{name.capitalize()} movers" if name in ("slow", "medium", "fast") else name
        segments.append(Segment(name, title, f"{span} {per}"))
    return segments


def _relative(rows: list[Record], metric: str) -> str:
    """Relative to sales, a busy weekday or a large category does not pass for a bad forecast."""
    return "relative_mrps" if metric == "mrps" and any(row["relative_mrps"] for row in rows) else metric


def _trends(rows: list[Record], along: str, metric: str, colours: dict[str, str]) -> list[Chart]:
    if len({row[along] for row in rows}) < 2:
        return []
    metric = _relative(rows, metric)
    place = "by horizon" if along == "horizon" else "over time"
    drawn = [
        charts.trend_chart(f"{METRICS[name].label} {place}", rows, along, name, colours) for name in (metric, "bias")
    ]
    return [chart for chart in drawn if chart]


def _diagnostic(scores: list[Record]) -> str:
    if not any(row["cross_entropy"] == "inf" for row in scores):
        return ""
    finite = sorted((row["model"], row["finite_cross_entropy"]) for row in scores)
    return ", ".join(f"{model} {amount(value)}" for model, value in finite if value is not None)


def _view(summary: Record, segment: Segment, colours: dict[str, str]) -> SegmentView | None:
    def own(table: str) -> list[Record]:
        return [row for row in summary[table] if row["segment"] == segment.name]

    if not (scores := own("scores")):
        return None
    (verdict,), (best,) = own("verdicts"), own("best_attainable")
    metric, models = verdict["metric"], [row["model"] for row in scores]
    overall = [model for model in colours if model in models]
    baseline = own("baseline")
    remarks = wording.disagreements(verdict)
    caveat = wording.basis_caveat(verdict)
    if segment.name == "all":
        remarks += filter(None, [caveat, wording.fallback_caveat(summary), wording.baseline_sentence(baseline)])
    else:
        remarks += [caveat] if caveat and verdict["basis"] != summary["verdicts"][0]["basis"] else []
        beaten = any(number(row["skill"]) > 0 for row in baseline)
        remarks += filter(None, [None if beaten else wording.baseline_sentence(baseline)])
    slices: dict[str, list[Record]] = {}
    for row in own("slices"):
        slices.setdefault(row["slice"], []).append(row)
    pits = own("calibration")
    tallest = max(max(row["pit"]) for row in pits)
    return SegmentView(
        segment,
        scores[0]["n"],
        scores[0]["actual"],
        wording.headline(verdict),
        wording.evidence(verdict),
        verdict,
        remarks,
        grids.leaderboard(scores, shown_metrics(summary), metric, best, baseline),
        _diagnostic(scores),
        grids.apart_grid(own("apart"), metric),
        grids.pairwise_grid(models, own("pairwise")),
        grids.metric_grid("In money", scores, ["weighted_mrps", "weighted_relative_mrps", "weighted_bias"]),
        _trends(own("by_horizon"), "horizon", metric, colours),
        _trends(own("by_date"), "date", metric, colours),
        [grids.slice_grid(name, rows, overall, _relative(rows, metric)) for name, rows in slices.items()],
        grids.slice_grid("availability", own("by_stock"), overall, metric) if own("by_stock") else None,
        [charts.pit_chart(row["model"], row["pit"], tallest, colours[row["model"]]) for row in pits],
        grids.coverage_grid(scores),
        grids.metric_grid("Service level", scores, _SERVICE),
    )


def _surprises(summary: Record, traces: Record, colours: dict[str, str]) -> dict[str, list[Card]]:
    """For each model, its worst surprises of each kind in turn."""
    found: dict[str, list[tuple[int, int, Record]]] = {}
    for index, row in enumerate(summary["surprises"]):
        earlier = found.setdefault(row["model"], [])
        earlier.append((sum(other["kind"] == row["kind"] for _, _, other in earlier), index, row))
    cards: dict[str, list[Card]] = {}
    for model, rows in found.items():
        shown = sorted(rows)[: _SURPRISES_OF_OTHERS if cards else _SURPRISES_OF_LEADER]
        cards[model] = []
        for _, index, row in sorted(shown, key=lambda item: item[1]):
            why = {
                "impossible": "Called impossible",
                "unlikely": f"A chance of {odds(row['cross_entropy'])}",
                "missed": f"RPS {amount(row['rps'], digits=3)}",
            }[row["kind"]]
            date = "" if row["date"] is None else f" on {row['date']}".replace("T", " ")
            title = f"Forecast and sales of {row['series_id']}"
            chart = charts.trace_chart(title, traces["surprises"].get(index, []), colours[model])
            detail = f"{why}; the median was {units(row['median'])}"
            cards[model].append(Card(row["series_id"], f"Sold {units(row['actual'])}{date}", detail, chart))
    return cards


def _costliest(summary: Record, traces: Record, colours: dict[str, str]) -> list[Card]:
    return [
        Card(
            row["series_id"],
            f"{share(row['share'])} of the total",
            f"Cost {amount(row['cost'], digits=3)}"
            + ("" if row["bias"] is None else f"; bias {share(row['bias'], True)}"),
            charts.trace_chart(
                f"Forecast and sales of {row['series_id']}", traces["costliest"][index], colours[row["model"]]
            ),
        )
        for index, row in enumerate(summary["costliest"])
    ]


def render_report(summary: Record, traces: Record, title: str, published: str | None) -> str:
    ranking = list(dict.fromkeys(row["model"] for row in summary["scores"] + summary["rows"]))
    colours = charts.colour_classes(ranking)
    settings = summary["provenance"]["settings"]
    segments = _segments(settings, summary["window"]["period"])
    views = {segment.name: _view(summary, segment, colours) for segment in segments}
    by_rate = [charts.rate_chart(summary["by_rate"], name, colours) for name in ("relative_mae", "relative_mrps")]
    glossary = [name for name, metric in METRICS.items() if metric.meaning]
    return render(
        "report.html",
        title=title,
        published=published,
        summary=summary,
        settings=settings,
        colours=colours,
        ranked=[row["model"] for row in summary["scores"] if row["segment"] == "all"],
        segments=segments,
        views=views,
        gates=[(gate["status"], wording.gate_sentence(gate)) for gate in summary["gates"]],
        warnings=notes.warnings(summary),
        accounting=grids.accounting_grid(summary, ranking),
        exclusions=[
            words for kind, words in notes.EXCLUSIONS.items() if any(kind in r["excluded"] for r in summary["rows"])
        ],
        notes=notes.grouped_notes(summary),
        lacking=wording.lacking_scores(summary),
        why_this_metric=wording.why_this_metric(summary["verdicts"][0]["metric"]),
        by_rate=[chart for chart in by_rate if chart],
        surprises=_surprises(summary, traces, colours),
        costliest=_costliest(summary, traces, colours),
        glossary=[METRICS[name] for name in glossary if name != "wis" or "wis" in shown_metrics(summary)],
    )
