"""The page's tables, as cells ready to print."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ..metrics.catalog import Metric
from ..metrics.catalog.cross_entropy import IMPOSSIBLE
from ..metrics.ranking.contest import without_noise
from .summary.records import Measured
from .summary.scores import ModelScores
from .text.figures import UNDEFINED, gain, metric_text, score_text, share, units

COLUMNS_ON_PAPER = 9
"""More do not fit beside the names on a printed page, so a wider table is cut into parts."""
MODELS_IN_TABLE, MODELS_IN_LEADERBOARD = 100, 1000
"""These keep a page under its size, however many models there are."""
_ROWS_IN_VIEW = 12
"""A longer table scrolls in its own frame, under its header."""
_DIRECTIONS = {"lower": "lower is better", "higher": "higher is better", "zero": "best at 0"}


@dataclass(frozen=True)
class Cell:
    text: str
    remark: str = ""
    classes: str = ""
    is_model: bool = False
    link: str = ""
    value: float | None = None
    """What it sorts by, where its text does not say."""


@dataclass(frozen=True)
class Column:
    label: str
    hint: str = ""
    is_model: bool = False
    is_text: bool = False
    order: Literal["ascending", "descending"] | None = None


@dataclass(frozen=True, kw_only=True)
class Table:
    """The first column names the rows."""

    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    footer: list[list[Cell]] = field(default_factory=list)
    note: str = ""
    is_matrix: bool = False
    """A matrix is neither sorted nor cut."""

    @property
    def is_long(self) -> bool:
        return len(self.rows) > _ROWS_IN_VIEW

    def parts(self) -> list["Table"]:
        width = len(self.columns) - 1
        if self.is_matrix or width <= COLUMNS_ON_PAPER:
            return [self]
        step = math.ceil(width / math.ceil(width / COLUMNS_ON_PAPER))
        return [
            replace(
                self,
                columns=[self.columns[0], *self.columns[start : start + step]],
                rows=[[row[0], *row[start : start + step]] for row in self.rows],
                footer=[[row[0], *row[start : start + step]] for row in self.footer],
            )
            for start in range(1, width + 1, step)
        ]


MODEL = Column("Model", is_text=True)


def model_cell(model: str, remark: str = "") -> Cell:
    return Cell(model, remark, is_model=True)


def gain_cell(skill: float, remark: str = "") -> Cell:
    return Cell(gain(skill), remark, value=skill if skill < 0 else None)


def metric_column(metric: Metric, *, ranks: bool = False) -> Column:
    return Column(metric.label, _DIRECTIONS.get(metric.better or "", ""), order="ascending" if ranks else None)


def score_cells(rows: Sequence[Measured], metric: Metric) -> list[Cell]:
    """One for each row, with the best marked where there is a contest."""
    values = [without_noise(row[metric.name]) for row in rows]
    lowest = min(filter(math.isfinite, values), default=math.nan)
    best = {"lower": lowest, "higher": max(filter(math.isfinite, values), default=math.nan)}.get(metric.better or "")
    return [
        Cell(score_text(row, metric, lowest), _remark(row, metric), "best" if value == best and len(rows) > 1 else "")
        for row, value in zip(rows, values, strict=True)
    ]


def _remark(row: Measured, metric: Metric) -> str:
    value, impossible = row[metric.name], row[IMPOSSIBLE.name]
    if value == math.inf and impossible > 0:
        return f"{units(impossible)} impossible"
    return f"accuracy {accuracy(value)}" if metric.name == "wape" and value <= 1 else ""


def accuracy(wape: float) -> str:
    """Below zero it means nothing to a reader, so it is not given."""
    return share(1 - wape) if wape <= 1 else UNDEFINED


def value_cell(metric: Metric, value: float, like: float | None = None) -> Cell:
    return Cell(metric_text(metric, value, like))


def given(rows: Sequence[Measured], metrics: Sequence[Metric]) -> list[Metric]:
    """The metrics that some row has."""
    return [metric for metric in metrics if any(not math.isnan(row[metric.name]) for row in rows)]


def models_table(
    title: str,
    rows: Sequence[ModelScores],
    metrics: Sequence[Metric],
    *,
    note: str = "",
    remarks: dict[str, str] | None = None,
) -> Table | None:
    """A row for each model, without the metrics that none has. None if that leaves nothing."""
    if not (metrics := given(rows, metrics)):
        return None
    names = [model_cell(row.model, (remarks or {}).get(row.model, "")) for row in rows]
    cells = zip(names, *(score_cells(rows, metric) for metric in metrics), strict=True)
    table = Table(title=title, columns=[MODEL, *map(metric_column, metrics)], rows=list(map(list, cells)), note=note)
    return first_models(table)


def first_models(table: Table, most: int = MODELS_IN_TABLE) -> Table:
    if len(table.rows) <= most:
        return table
    cut = f"These are the best {units(most)} of {units(len(table.rows))} models; summary.json has all."
    return replace(table, rows=table.rows[:most], note=f"{table.note} {cut}".strip())
