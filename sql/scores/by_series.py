"""Sums by series. They are not stored, because for one date they would be as large as the rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...metrics.catalog import Catalog, Sum
from ...metrics.catalog.metric import sums_of
from ...metrics.catalog.sums import ACTUAL, MEAN, Adder, N
from ...metrics.kernels.compiled import Ints
from ...metrics.kernels.grouping import number_groups
from .tables import column_names

_TEXTS = ("series_id", "segment", "model")


def series_sums(catalog: Catalog, rank_by: str) -> list[Sum]:
    """What a verdict and the list of series need, whichever metric ends up ranking."""
    return sums_of((catalog[name] for name in (rank_by, "mrps", "wis")), N, ACTUAL, MEAN)


def columns_needed(sums: Sequence[Sum]) -> list[str]:
    return list(dict.fromkeys([*_TEXTS, "pattern", "weight", *(name for each in sums for name in each.columns)]))


def schema_by_series(sums: Sequence[Sum]) -> pa.Schema:
    coded = pa.dictionary(pa.int32(), pa.string())
    keys = {"series_id": pa.string(), "segment": coded, "model": coded, "pattern": pa.int64()}
    return pa.schema(keys | dict.fromkeys(["weight", *column_names(sums)], pa.float64()))


def sum_by_series(rows: pa.RecordBatch, sums: Sequence[Sum]) -> pa.Table:
    """From scored forecasts whose texts are dictionaries, a row for each series, segment, model and pattern."""
    label: Ints = np.zeros(len(rows), np.int64)
    for name in _TEXTS:
        label *= len(rows[name].dictionary)
        label += rows[name].indices.to_numpy()
    cell, firsts = number_groups(label, rows["pattern"].to_numpy())
    numbers = {
        field.name: rows[field.name].to_numpy(zero_copy_only=False)
        for field in rows.schema
        if field.type == pa.float64()
    }
    columns = {name: rows[name].take(firsts) for name in (*_TEXTS, "pattern")}
    columns["series_id"] = columns["series_id"].dictionary_decode()
    weight = numbers["weight"][firsts] if "weight" in numbers else np.ones(firsts.size)
    columns["weight"] = pa.array(weight, from_pandas=True)
    return pa.table(columns | Adder(numbers).add_up(sums, cell, firsts.size), schema_by_series(sums))
