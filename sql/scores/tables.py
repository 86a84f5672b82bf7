"""The tables that scoring makes: a row for each forecast, and the sums that every report is made from."""

import hashlib
from collections.abc import Sequence
from enum import StrEnum, auto

import numpy as np
import pyarrow as pa

from ...metrics.catalog import Catalog, Sum, built_in
from ...metrics.catalog.cross_entropy import FINITE_CROSS_ENTROPY
from ...metrics.catalog.metric import measures_of, sums_of
from ...metrics.catalog.sums import POINT
from ...metrics.kernels.compiled import Ints

BASELINE = ""
"""The `model` of the built-in baseline. No user's is empty."""
BARE_BASELINE = "\x00bare"
"""The same without a spread of its own, which is how it meets a bare mean or a point."""
HORIZON, RATE, SOLD_OUT, STEP = "__horizon", "__rate", "__sold_out", "__step:"
"""The `dimension` of the breakdowns that are ours. A step of `value_added` adds its model's name."""
SLICE = "slice:"
"""Before a dimension's name, it makes the column that holds a row's value."""
SURPRISES_KEPT = 6
"""For each model and kind, of the newest period and of those before it."""


class SumTable(StrEnum):
    TOTALS = auto()
    SLICES = auto()
    COUNTS = auto()
    SURPRISES = auto()


def sums_in(table: SumTable, catalog: Catalog) -> list[Sum]:
    if table is SumTable.TOTALS:
        return sums_of([*catalog.values(), FINITE_CROSS_ENTROPY], POINT)
    return sums_of(catalog.in_slices, POINT) if table is SumTable.SLICES else []


def column_names(sums: Sequence[Sum]) -> list[str]:
    return [name for each in sums for name in each.names]


def schema_of(table: SumTable, catalog: Catalog) -> pa.Schema:
    integers, texts, numbers = {
        # `horizon` is the longest of those that a row adds up, and `shortest` the shortest.
        SumTable.TOTALS: (["period", "horizon", "shortest", "pattern"], ["segment", "model"], []),
        SumTable.SLICES: (["period", "pattern"], ["dimension", "value", "segment", "model"], []),
        SumTable.COUNTS: (["period"], ["model", "kind"], ["n"]),
        SumTable.SURPRISES: (
            ["period", "horizon"],
            ["model", "kind", "series_id"],
            ["size", "actual", "mean", "median", "rps", "cross_entropy", "chance"],
        ),
    }[table]
    return pa.schema(
        dict.fromkeys(integers, pa.int64())
        | dict.fromkeys(texts, pa.dictionary(pa.int32(), pa.string()))
        | dict.fromkeys([*numbers, *column_names(sums_in(table, catalog))], pa.float64())
    )


def row_columns(catalog: Catalog) -> list[str]:
    """The columns of a scored forecast. Those that nothing gives are left out, and slices follow."""
    return [
        *("model", "series_id", "origin", "date", "horizon", "segment", "actual", "mean", "median", "low", "high"),
        *("rps", "cross_entropy", *(measure.name for measure in measures_of(catalog.losses))),
        *("point", "scale", "squared_scale", "weight", "period", "pattern"),
    ]


def reserved_names() -> set[str]:
    """What a user's metric cannot be called, as it is a column or a field of the summary."""
    ours = built_in()
    columns = [name for table in SumTable for name in schema_of(table, ours).names]
    others = (
        "part outside point_rps previous_point cdf_below cdf_at finite_for_all estimated skill reference_score against"
    )
    return {*ours, *columns, *row_columns(ours), *others.split(), "slice", "periods", "horizons", "cluster"}


def pattern_bits(models: Sequence[str]) -> Ints:
    """A set of models is known by the XOR of these, whatever other models there are."""
    digests = (hashlib.blake2b(model.encode(), digest_size=8).digest() for model in models)
    return np.frombuffer(b"".join(digests), "<i8")
