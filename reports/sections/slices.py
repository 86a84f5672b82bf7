"""Tables by category, store or any other column, with the worst value first."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...metrics.catalog import Metric
from ..summary.scores import BySlice, ByStock
from ..tables import Cell, Column, Table, model_cell, score_cells
from ..text.figures import UNDEFINED, share
from ..text.periods import counted
from ..text.wording import sentences
from .base import Report, Segment

_ROWS, _CELLS = 6000, 30_000
"""Of all these tables together, which is about 2 MB of the page."""
_FEWEST_MODELS, _MOST_MODELS = 2, 30
"""A leader needs a rival to be judged by, and more columns than that are not read."""
_SCANNED = 4
"""Up to this many models, the eye finds the best and the most biased without a column that names them."""
_ON_SOLD_OUT = (
    "A flag does not say how much could have been sold. In sold-out periods sales understate demand, so this cannot "
    "tell a forecast that is too high from one that is right. Give the stock in units to score them fairly."
)
Row = BySlice | ByStock


def slice_tables(report: Report, segment: Segment) -> list[Table]:
    summary = report.summary
    values = max(len(summary.slices) // len(report.overall.scores), 1)
    models = segment.models[: min(max(_CELLS // values, _FEWEST_MODELS), _MOST_MODELS)]
    by_name: dict[str, list[BySlice]] = {}
    for row in segment.own(summary.slices):
        by_name.setdefault(row.slice, []).append(row)
    tables = []
    for name, rows in by_name.items():
        kept, count = len({row.value for row in summary.slices if row.slice == name}), summary.slice_values.get(name, 0)
        cut = f"Of its {count:,} values, only the {kept} with most sales in all are kept." if count > kept else ""
        table = _table(name, rows, models, report.comparable(rows), cut)
        if len(table.rows) > (room := _ROWS // len(by_name) // len(report.segments)) and values > _ROWS:
            note = sentences(table.note, f"These are the worst {room}; summary.json has the rest.")
            table = replace(table, rows=table.rows[:room], note=note)
        tables.append(table)
    if by_stock := segment.own(summary.by_stock):
        tables.append(_table("availability", by_stock, models, report.comparable(by_stock), _ON_SOLD_OUT))
    return tables


def worst_slice(report: Report, metric: Metric) -> BySlice | None:
    rows = [row for row in report.overall.own(report.summary.slices) if row.model == report.leader]
    return max((row for row in rows if math.isfinite(row[metric.name])), key=lambda row: row[metric.name], default=None)


def _table(name: str, rows: Sequence[Row], models: list[str], metric: Metric, note: str = "") -> Table:
    """`models` are the segment's best. The best model and the largest bias are found among all."""
    by_value: dict[str, dict[str, Row]] = {}
    for row in rows:
        by_value.setdefault(row.value, {})[row.model] = row
    count = max(map(len, by_value.values()))
    sums_up = count > min(len(models), _SCANNED)
    has_bias = sums_up and any(not math.isnan(row["bias"]) for row in rows)

    def worst_first(value: str) -> float:
        score = by_value[value][models[0]][metric.name]
        return math.inf if math.isnan(score) else -score

    def line(value: str) -> list[Cell]:
        own = list(by_value[value].values())
        scores = dict(zip(by_value[value], score_cells(own, metric), strict=True))
        cells = [Cell(value or "(none)", counted(own[0].n, "forecast"))]
        if sums_up:
            best = [model for model, cell in scores.items() if cell.classes]
            cells.append(model_cell(best[0]) if len(best) == 1 else Cell("a tie" if best else UNDEFINED))
        if has_bias:
            cells.append(_largest_bias(own))
        return cells + [_with_bias(scores[model], by_value[value][model]["bias"]) for model in models]

    columns = [Column(name, is_text=True)]
    if sums_up:
        columns.append(Column("Best here", is_text=True))
    if has_bias:
        columns.append(Column("Largest bias"))
    columns += [Column(model, is_model=True, order="descending" if model == models[0] else None) for model in models]
    cut = f"The columns are the best {len(models)} of {count:,} models; summary.json has all."
    return Table(
        title=f"{metric.label} by {name}",
        columns=columns,
        rows=[line(value) for value in sorted(by_value, key=worst_first)],
        note=sentences(
            f"The first row is where {models[0]} does worst.",
            "Slow sellers score high by nature." if metric.unit == "share" else None,
            cut if count > len(models) else None,
            note,
        ),
    )


def _largest_bias(rows: Sequence[Row]) -> Cell:
    if not (known := [row for row in rows if not math.isnan(row["bias"])]):
        return Cell(UNDEFINED)
    worst = max(known, key=lambda row: abs(row["bias"]))
    return Cell(share(worst["bias"], signed=True), worst.model, value=abs(worst["bias"]))


def _with_bias(cell: Cell, bias: float) -> Cell:
    return Cell(cell.text, "" if math.isnan(bias) else f"bias {share(bias, signed=True)}", cell.classes)
