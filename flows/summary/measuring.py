"""Turns tables of sums into the fields of a summary's records."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ...metrics.catalog import Metric
from ...metrics.catalog.sums import Columns


def totals_of(table: pa.Table) -> Columns:
    return {field.name: table[field.name].to_numpy() for field in table.schema if field.type == pa.float64()}


def measured(table: pa.Table, keys: Sequence[str], metrics: Iterable[Metric]) -> list[dict[str, Any]]:
    """Each row's keys, `n` and metrics, ready to be passed to a record."""
    totals = totals_of(table)
    columns = {key: table[key].to_pylist() for key in keys} | {"n": totals["n"].astype(np.int64).tolist()}
    for metric in metrics:
        values = metric.value(totals)
        whole = metric.unit == "count" and np.isfinite(values).all()
        columns[metric.name] = (values.astype(np.int64) if whole else values).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
