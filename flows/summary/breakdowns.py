"""Scores by horizon, time, sales rate and the user's own slices."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.catalog.metric import sums_of
from ...metrics.findings import ALL
from ...metrics.history.rate_bins import bin_centre
from ...metrics.kernels.compiled import Ints
from ...metrics.kernels.grouping import add_named, number_rows
from ...reports.summary.scores import ByDate, ByHorizon, ByRate, BySlice, ByStock
from ...sql.scores.tables import RATE, SOLD_OUT, SumTable
from ...sql.shapes import MAX_SLICE_VALUES
from .comparison import Comparison
from .measuring import measured, totals_of

MAX_POINTS = 60
"""A chart with more is a blur, and a page too large to mail."""
USUAL_LAGS = 6
"""As many columns as a table shows without scrolling."""


@dataclass(frozen=True, kw_only=True)
class Slices:
    by_rate: list[ByRate]
    by_stock: list[ByStock]
    users: list[BySlice]
    values: dict[str, int]
    """How many each of the user's slices has."""


def sums_along(comparison: Comparison, axis: str) -> pa.Table:
    sums = sums_of(comparison.catalog.in_breakdowns)
    table = comparison.reader.sums(sums, comparison.common, comparison.ranked, by=[axis])
    return table.filter(pc.is_valid(table[axis]))


def _points(comparison: Comparison, table: pa.Table, axis: str, multiple: int) -> tuple[list[dict[str, Any]], int]:
    """Records along an axis, and how many of its steps share a point. A point is named by its last step."""
    metrics = comparison.catalog.in_breakdowns
    steps, width = table[axis].to_numpy(), 1
    if len(pc.unique(table[axis])) > MAX_POINTS:
        width = multiple * math.ceil((steps.max() - steps.min() + 1) / MAX_POINTS / multiple)
        table = _merged(table, axis, steps + (steps.max() - steps) % width)
    return measured(table, ("model", "segment", axis), metrics), width


def _merged(table: pa.Table, axis: str, steps: Ints) -> pa.Table:
    """Adds up the rows that share one of these steps. Arrow's own grouping takes longer to import than this to run."""
    codes = [table[name].combine_chunks().dictionary_encode().indices.to_numpy() for name in ("segment", "model")]
    cell, firsts = number_rows(codes, steps)
    keys = {axis: steps[firsts], "segment": table["segment"].take(firsts), "model": table["model"].take(firsts)}
    return pa.table(keys | add_named(cell, firsts.size, totals_of(table))).sort_by([(key, "ascending") for key in keys])


def by_horizon(comparison: Comparison, table: pa.Table) -> list[ByHorizon]:
    rows, width = _points(comparison, table, "horizon", 1)
    return [ByHorizon(**row, horizons=width) for row in rows]


def by_lag(comparison: Comparison, table: pa.Table, lags: Sequence[int]) -> list[ByHorizon]:
    """Single horizons: those asked for, or else a few from the shortest to the longest."""
    metrics = comparison.catalog.in_breakdowns
    present = pc.unique(table["horizon"]).sort().to_numpy()
    if not lags and present.size:
        lags = present[np.linspace(0, present.size - 1, min(USUAL_LAGS, present.size)).round().astype(int)].tolist()
    table = table.filter(pc.is_in(table["horizon"], pa.array(lags, pa.int64())))
    return [ByHorizon(**row, horizons=1) for row in measured(table, ("model", "segment", "horizon"), metrics)]


def by_date(comparison: Comparison) -> list[ByDate]:
    calendar = comparison.rules.calendar
    multiple = calendar.week if calendar.grain == "day" else calendar.part_length
    rows, width = _points(comparison, sums_along(comparison, "period"), "period", multiple)
    names = {period: calendar.name(period) for period in {row["period"] for row in rows}}
    return [ByDate(date=names[row.pop("period")], periods=width, **row) for row in rows]


def by_slice(comparison: Comparison) -> Slices:
    metrics, keys = comparison.catalog.in_breakdowns, ["dimension", "value"]
    table = comparison.reader.sums(
        sums_of(metrics), comparison.common, comparison.ranked, by=keys, table=SumTable.SLICES
    )
    places = _places_by_sales(table, comparison.ranked[0])
    found = Slices(by_rate=[], by_stock=[], users=[], values={})
    for row in measured(table, (*keys, "model", "segment"), metrics):
        name = row.pop("dimension")
        if name == RATE:
            if row.pop("segment") == ALL and (index := int(row.pop("value"))):
                found.by_rate.append(ByRate(rate=bin_centre(index), **row))
        elif name == SOLD_OUT:
            found.by_stock.append(ByStock(**row))
        elif name in comparison.rules.slices and places[name, row["value"]] < MAX_SLICE_VALUES:
            found.users.append(BySlice(slice=name, **row))
    found.values.update(Counter(name for name, _ in places if name in comparison.rules.slices))
    found.by_rate.sort(key=lambda row: row.rate)
    found.users.sort(key=lambda row: (comparison.rules.slices.index(row.slice), places[row.slice, row.value]))
    return found


def _places_by_sales(table: pa.Table, model: str) -> dict[tuple[str, str], int]:
    """The place of each dimension's values, from most sales to least."""
    sales: dict[str, Counter[str]] = {}
    overall = table.filter(pc.and_(pc.equal(table["segment"], ALL), pc.equal(table["model"], model)))
    for row in overall.select(["dimension", "value", "actual"]).to_pylist():
        sales.setdefault(row["dimension"], Counter())[row["value"]] = round(row["actual"])
    return {
        (name, value): place for name, values in sales.items() for place, (value, _) in enumerate(values.most_common())
    }
