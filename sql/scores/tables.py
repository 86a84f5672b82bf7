"""The tables that scoring makes: a row for each forecast, and the sums that every report is made from."""

import hashlib
from collections.abc import Sequence
from enum import StrEnum, auto

import numpy as np
import pyarrow as pa

from ...metrics.catalog import Catalog, Sum
from ...metrics.catalog.best_attainable import BEST_ATTAINABLE
from ...metrics.catalog.cross_entropy import FINITE_CROSS_ENTROPY
from ...metrics.catalog.metric import measures_of, sums_of
from ...metrics.kernels.compiled import Ints

BASELINE = ""
"""The `model` of the built-in baseline. No user's is empty."""
RATE, SOLD_OUT = "__rate", "__sold_out"
"""The `dimension` of the two breakdowns that are ours."""
SURPRISES_KEPT = 6
"""For each model and kind: as many as a page shows."""


class SumTable(StrEnum):
    TOTALS = auto()
    SLICES = auto()
    COUNTS = auto()
    SURPRISES = auto()


def sums_in(table: SumTable, catalog: Catalog) -> list[Sum]:
    if table is SumTable.TOTALS:
        return sums_of([*catalog.values(), FINITE_CROSS_ENTROPY, *BEST_ATTAINABLE])
    return sums_of(catalog.in_breakdowns) if table is SumTable.SLICES else []


def column_names(sums: Sequence[Sum]) -> list[str]:
    return [name for each in sums for name in each.names]


def schema_of(table: SumTable, catalog: Catalog) -> pa.Schema:
    integers, texts, numbers = {
        SumTable.TOTALS: (["period", "horizon", "pattern"], ["segment", "model"], []),
        SumTable.SLICES: (["period", "pattern"], ["dimension", "value", "segment", "model"], []),
        SumTable.COUNTS: (["period"], ["model", "kind"], ["n"]),
        SumTable.SURPRISES: (
            ["period", "horizon"],
            ["model", "kind", "series_id"],
            ["size", "actual", "mean", "median", "rps", "cross_entropy"],
        ),
    }[table]
    return pa.schema(
        dict.fromkeys(integers, pa.int64())
        | dict.fromkeys(texts, pa.dictionary(pa.int32(), pa.string()))
        | dict.fromkeys([*numbers, *column_names(sums_in(table, catalog))], pa.float64())
    )


def row_columns(catalog: Catalog) -> list[str]:
    """The columns of a scored forecast. Those that nothing gives, such as `weight` without weights, are left out."""
    return [
        *("model", "series_id", "origin", "date", "horizon", "segment", "actual", "mean", "median", "low", "high"),
        *("rps", "cross_entropy", *(measure.name for measure in measures_of(catalog.losses))),
        *("weight", "period", "pattern"),
    ]


def pattern_bits(models: Sequence[str]) -> Ints:
    """A set of models is known by the XOR of these, whatever other models there are."""
    digests = (hashlib.blake2b(model.encode(), digest_size=8).digest() for model in models)
    return np.frombuffer(b"".join(digests), "<i8")
