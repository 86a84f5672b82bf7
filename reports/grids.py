"""The page's tables, as cells ready to print."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..metrics.catalog import Catalog, Metric
from ..metrics.catalog.coverage import INTERVALS
from ..metrics.catalog.cross_entropy import IMPOSSIBLE
from .charts.geometry import COLOURS
from .summary import Summary
from .summary.records import Measured
from .summary.scores import Apart, BaselineGain, BestAttainable, BySlice, ByStock, Score
from .summary.verdicts import Pair
from .text.figures import UNDEFINED, metric_text, score_text, share, units
from .text.notes import EXCLUSIONS
from .text.wording import form_names

_SLICE_VALUES = 12


@dataclass(frozen=True)
class Cell:
    text: str
    value: float = math.nan
    """What a column sorts by."""
    classes: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Line:
    name: str
    cells: list[Cell]
    is_model: bool = True
    remark: str = ""


@dataclass(frozen=True)
class Grid:
    title: str
    headers: list[str]
    lines: list[Line]
    footer: list[Line] = field(default_factory=list)
    ranked_by: str = ""
    models_across: bool = False


def _column(rows: Sequence[Measured], metric: Metric) -> list[Cell]:
    """The lowest score is marked, where lower is better and there is a contest."""
    values = [row[metric.name] for row in rows]
    best = min((value for value in values if math.isfinite(value)), default=math.nan)
    contest = len(rows) > 1 and metric.better == "lower"
    cells = []
    for row, value in zip(rows, values, strict=True):
        remark = f"{units(row[IMPOSSIBLE.name])} impossible" if row[IMPOSSIBLE.name] > 0 and value == math.inf else ""
        cells.append(Cell(score_text(row, metric, best), value, "best" if contest and value == best else "", remark))
    return cells


def _count(value: float) -> Cell:
    return Cell(units(value), value)


def _skill(value: float) -> Cell:
    return Cell(share(value, signed=True), value)


def metric_grid(title: str, rows: list[Score], metrics: Sequence[Metric]) -> Grid | None:
    """Without the metrics that no model has. None if that leaves nothing."""
    given = [metric for metric in metrics if any(not math.isnan(row[metric.name]) for row in rows)]
    return _grid(title, rows, given) if given else None


def _grid(title: str, rows: list[Score], metrics: Sequence[Metric], ranked_by: str = "") -> Grid:
    columns = [_column(rows, metric) for metric in metrics]
    lines = [Line(row.model, list(cells)) for row, *cells in zip(rows, *columns, strict=True)]
    return Grid(title, ["Model", *(metric.label for metric in metrics)], lines, ranked_by=ranked_by)


def leaderboard(
    rows: list[Score], metrics: list[Metric], ranked_by: Metric, best: BestAttainable, baseline: list[BaselineGain]
) -> Grid:
    grid = _grid("Leaderboard", rows, metrics, ranked_by.label)
    cells = [
        Cell(metric_text(each, best[each.name], min(row[each.name] for row in rows)) if each.name in best else "")
        for each in metrics
    ]
    if baseline:
        skills = {row.model: row.skill for row in baseline}
        grid.headers.append("Gain on baseline")
        cells.append(Cell(""))
        for line in grid.lines:
            line.cells.append(_skill(skills[line.name]))
    grid.footer.append(Line("Best attainable", cells, is_model=False, remark="if demand were Poisson"))
    return grid


def apart_grid(rows: list[Apart], metric: Metric) -> Grid | None:
    if not rows:
        return None
    label = metric.label
    lines = [
        Line(
            row.model,
            [
                _count(row.n),
                Cell(score_text(row, metric), row[metric.name]),
                Cell(metric_text(metric, row.reference_score), row.reference_score),
                _skill(row.skill),
            ],
        )
        for row in rows
    ]
    return Grid("Shown apart", ["Model", "Shared forecasts", label, f"{label} of {rows[0].against}", "Gain"], lines)


def pairwise_grid(models: list[str], pairs: list[Pair]) -> Grid | None:
    found = {(pair.model, pair.against): pair for pair in pairs}

    def cell(pair: Pair | None) -> Cell:
        if pair is None:
            return Cell("")
        skill = pair.skill
        return Cell(share(skill, signed=True), classes=("ahead" if skill > 0 else "behind") if pair.sure else "unsure")

    lines = [Line(model, [cell(found.get((model, other))) for other in models]) for model in models]
    return Grid("Head to head", ["Model", *models], lines, models_across=True) if pairs else None


def coverage_grid(rows: list[Score], catalog: Catalog) -> Grid | None:
    as_sent = [f"interval_coverage_{percent}" for percent in INTERVALS]
    return metric_grid(
        "Coverage", rows, [catalog[name] for name in ("coverage_50", "coverage_80", "coverage_90", *as_sent)]
    )


def slice_grid(name: str, rows: Sequence[BySlice | ByStock], models: list[str], metric: Metric) -> Grid:
    """A line for each of the slice's largest values, with each model's score and bias."""
    models = models[:COLOURS]
    by_value: dict[str, dict[str, BySlice | ByStock]] = {}
    for row in rows:
        by_value.setdefault(row.value, {})[row.model] = row
    lines = []
    for value, found in list(by_value.items())[:_SLICE_VALUES]:
        own = [found[model] for model in models]
        cells = [
            Cell(
                cell.text,
                cell.value,
                cell.classes,
                f"bias {share(row['bias'], True)}" if not math.isnan(row["bias"]) else "",
            )
            for cell, row in zip(_column(own, metric), own, strict=True)
        ]
        lines.append(Line(value or "(none)", cells, is_model=False, remark=f"{units(own[0].n)} forecasts"))
    more = f", the {_SLICE_VALUES} with most sales" if len(by_value) > _SLICE_VALUES else ""
    return Grid(f"{metric.label} by {name}{more}", [name, *models], lines, models_across=True)


def accounting_grid(summary: Summary, order: list[str]) -> Grid:
    rows = sorted(summary.rows, key=lambda row: order.index(row.model))
    forms = {model.model: form_names(model.forms) for model in summary.models}
    kinds = [kind for kind in EXCLUSIONS if any(kind in row.excluded for row in rows)]
    lines = [
        Line(
            row.model,
            [
                _count(row.read),
                *(_count(row.excluded.get(kind, 0)) for kind in kinds),
                Cell(
                    units(row.compared),
                    row.compared,
                    remark=share(row.compared / row.read) if row.read else UNDEFINED,
                ),
            ],
            remark=forms[row.model],
        )
        for row in rows
    ]
    headers = ["Model", "Read", *(f"−\xa0{EXCLUSIONS[kind][0]}" for kind in kinds), "=\xa0Compared"]
    return Grid("Forecasts read and compared", headers, lines)
