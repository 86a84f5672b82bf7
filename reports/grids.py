"""The page's tables, as cells ready to print."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..metrics.catalog import METRICS
from ..metrics.catalog.coverage import INTERVALS
from .charts.geometry import COLOURS
from .text.figures import UNDEFINED, Record, metric_text, number, score_text, share, units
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


def _column(rows: list[Record], name: str) -> list[Cell]:
    """The lowest score is marked, where lower is better and there is a contest."""
    values = [number(row[name]) for row in rows]
    best = min((value for value in values if math.isfinite(value)), default=math.nan)
    contest = len(rows) > 1 and "bias" not in name and "coverage" not in name and "service" not in name
    cells = []
    for row, value in zip(rows, values, strict=True):
        remark = f"{units(row['impossible'])} impossible" if name == "cross_entropy" and value == math.inf else ""
        cells.append(Cell(score_text(row, name, best), value, "best" if contest and value == best else "", remark))
    return cells


def _count(value: float) -> Cell:
    return Cell(units(value), value)


def _skill(value: float | str | None) -> Cell:
    return Cell(share(value, signed=True), number(value))


def metric_grid(title: str, rows: list[Record], metrics: Sequence[str]) -> Grid | None:
    """Without the metrics that no model has. None if that leaves nothing."""
    given = [name for name in metrics if any(row[name] is not None for row in rows)]
    return _grid(title, rows, given) if given else None


def _grid(title: str, rows: list[Record], metrics: Sequence[str], ranked_by: str = "") -> Grid:
    columns = [_column(rows, name) for name in metrics]
    lines = [Line(row["model"], list(cells)) for row, *cells in zip(rows, *columns, strict=True)]
    return Grid(title, ["Model", *(METRICS[name].label for name in metrics)], lines, ranked_by=ranked_by)


def leaderboard(rows: list[Record], metrics: list[str], ranked_by: str, best: Record, baseline: list[Record]) -> Grid:
    grid = _grid("Leaderboard", rows, metrics, METRICS[ranked_by].label)
    cells = [
        Cell(metric_text(name, best[name], min(number(row[name]) for row in rows)) if name in best else "")
        for name in metrics
    ]
    if baseline:
        skills = {row["model"]: row["skill"] for row in baseline}
        grid.headers.append("Gain on baseline")
        cells.append(Cell(""))
        for line in grid.lines:
            line.cells.append(_skill(skills[line.name]))
    grid.footer.append(Line("Best attainable", cells, is_model=False, remark="if demand were Poisson"))
    return grid


def apart_grid(rows: list[Record], metric: str) -> Grid | None:
    if not rows:
        return None
    label = METRICS[metric].label
    lines = [
        Line(
            row["model"],
            [
                _count(row["n"]),
                Cell(score_text(row, metric), number(row[metric])),
                Cell(metric_text(metric, row["reference_score"]), number(row["reference_score"])),
                _skill(row["skill"]),
            ],
        )
        for row in rows
    ]
    return Grid("Shown apart", ["Model", "Shared forecasts", label, f"{label} of {rows[0]['against']}", "Gain"], lines)


def pairwise_grid(models: list[str], pairs: list[Record]) -> Grid | None:
    found = {(pair["model"], pair["against"]): pair for pair in pairs}

    def cell(pair: Record | None) -> Cell:
        if pair is None:
            return Cell("")
        skill = number(pair["skill"])
        return Cell(
            share(skill, signed=True), classes=("ahead" if skill > 0 else "behind") if pair["sure"] else "unsure"
        )

    lines = [Line(model, [cell(found.get((model, other))) for other in models]) for model in models]
    return Grid("Head to head", ["Model", *models], lines, models_across=True) if pairs else None


def coverage_grid(rows: list[Record]) -> Grid | None:
    as_sent = [f"interval_coverage_{percent}" for percent in INTERVALS]
    return metric_grid("Coverage", rows, ["coverage_50", "coverage_80", "coverage_90", *as_sent])


def slice_grid(name: str, rows: list[Record], models: list[str], metric: str) -> Grid:
    """A line for each of the slice's largest values, with each model's score and bias."""
    models = models[:COLOURS]
    by_value: dict[str, dict[str, Record]] = {}
    for row in rows:
        by_value.setdefault(row["value"], {})[row["model"]] = row
    lines = []
    for value, found in list(by_value.items())[:_SLICE_VALUES]:
        own = [found[model] for model in models]
        cells = [
            Cell(
                cell.text,
                cell.value,
                cell.classes,
                f"bias {share(row['bias'], True)}" if row["bias"] is not None else "",
            )
            for cell, row in zip(_column(own, metric), own, strict=True)
        ]
        lines.append(Line(value or "(none)", cells, is_model=False, remark=f"{units(own[0]['n'])} forecasts"))
    more = f", the {_SLICE_VALUES} with most sales" if len(by_value) > _SLICE_VALUES else ""
    return Grid(f"{METRICS[metric].label} by {name}{more}", [name, *models], lines, models_across=True)


def accounting_grid(summary: Record, order: list[str]) -> Grid:
    rows = sorted(summary["rows"], key=lambda row: order.index(row["model"]))
    forms = {model["model"]: form_names(model["forms"]) for model in summary["models"]}
    kinds = [kind for kind in EXCLUSIONS if any(kind in row["excluded"] for row in rows)]
    lines = [
        Line(
            row["model"],
            [
                _count(row["read"]),
                *(_count(row["excluded"].get(kind, 0)) for kind in kinds),
                Cell(
                    units(row["compared"]),
                    row["compared"],
                    remark=share(row["compared"] / row["read"]) if row["read"] else UNDEFINED,
                ),
            ],
            remark=forms[row["model"]],
        )
        for row in rows
    ]
    headers = ["Model", "Read", *(f"−\xa0{EXCLUSIONS[kind][0]}" for kind in kinds), "=\xa0Compared"]
    return Grid("Forecasts read and compared", headers, lines)
