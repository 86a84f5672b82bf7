"""Scores by horizon, time, sales rate and the user's own slices."""

import math
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.findings import ALL
from ...metrics.history.rate_bins import bin_centre
from ...sql.scores.tally import RATE, SOLD_OUT, SUMS
from ...sql.shapes import MAX_SLICE_VALUES
from .field import Field
from .records import Record, records

MAX_POINTS = 60
_METRICS = ("mae", "relative_mae", "mrps", "relative_mrps", "cross_entropy", "impossible", "bias", "wis")


def _along(field: Field, axis: str, multiple: int) -> tuple[list[Record], int]:
    """Records along an axis, and how many of its steps share a point. A point is named by its last step."""
    columns = SUMS["slices"]
    table = field.tally.sums("totals", field.common, field.core, [axis], columns)
    table = table.filter(pc.is_valid(table[axis]))
    steps, width = table[axis].to_numpy(), 1
    if len(pc.unique(table[axis])) > MAX_POINTS:
        width = multiple * math.ceil((steps.max() - steps.min() + 1) / MAX_POINTS / multiple)
        ends = pa.array(steps + (steps.max() - steps) % width)
        keys = [axis, "segment", "model"]
        table = table.set_column(table.column_names.index(axis), axis, ends)
        table = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in columns])
        table = table.rename_columns([name.removesuffix("_sum") for name in table.column_names])
        table = table.sort_by([(key, "ascending") for key in keys])
    return records(table, ("model", "segment", axis), _METRICS), width


def breakdowns(field: Field) -> dict[str, list[Record]]:
    calendar = field.rules.calendar
    by_horizon, horizons = _along(field, "horizon", 1)
    by_date, periods = _along(field, "period", calendar.week if calendar.grain == "day" else calendar.part_length)
    names = {period: calendar.name(period) for period in {row["period"] for row in by_date}}
    for row in by_horizon:
        row["horizons"] = horizons
    for row in by_date:
        row |= {"date": names[row.pop("period")], "periods": periods}

    table = field.tally.sums("slices", field.common, field.core, ["dimension", "value"])
    sales: dict[str, Counter[str]] = {}
    overall = table.filter(pc.and_(pc.equal(table["segment"], ALL), pc.equal(table["model"], field.core[0])))
    for row in overall.select(["dimension", "value", "actual"]).to_pylist():
        sales.setdefault(row["dimension"], Counter())[row["value"]] = round(row["actual"])
    places = {
        (name, value): place
        for name, values in sales.items()
        for place, (value, _) in enumerate(values.most_common(MAX_SLICE_VALUES))
    }
    found: dict[str, list[Record]] = {"by_rate": [], "by_stock": [], "slices": []}
    for row in records(table, ("dimension", "value", "model", "segment"), _METRICS):
        name = row.pop("dimension")
        if name == RATE:
            if row.pop("segment") == ALL and (index := int(row.pop("value"))):
                found["by_rate"].append({"rate": bin_centre(index)} | row)
        elif name == SOLD_OUT:
            found["by_stock"].append(row)
        elif (name, row["value"]) in places:
            found["slices"].append({"slice": name} | row)
    found["by_rate"].sort(key=lambda row: row["rate"])
    found["slices"].sort(key=lambda row: (field.rules.slices.index(row["slice"]), places[row["slice"], row["value"]]))
    return {"by_horizon": by_horizon, "by_date": by_date} | found
