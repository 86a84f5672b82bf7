"""Turns tables of sums into the plain records of a summary."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ...metrics.catalog import METRICS, Sums

Record = dict[str, Any]


def sums_of(table: pa.Table) -> Sums:
    return {field.name: table[field.name].to_numpy() for field in table.schema if field.type == pa.float64()}


def records(table: pa.Table, keys: Sequence[str], metrics: Iterable[str]) -> list[Record]:
    """Each row's keys, count and metrics. NaN and infinity stay floats until `jsonable`."""
    sums = sums_of(table)
    columns = {key: table[key].to_pylist() for key in keys} | {"n": sums["n"].astype(np.int64).tolist()}
    for name in metrics:
        values = METRICS[name].from_sums(sums)
        columns[name] = (values.astype(np.int64) if METRICS[name].unit == "count" else values).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def without_noise(score: float) -> float:
    """Without the last digits, which depend on the order of a sum, so that equal models tie."""
    return float(f"{score:.11e}")


def skill(score: float, reference: float) -> float:
    """The share of the reference's score that is saved. Positive is better."""
    if without_noise(score) == without_noise(reference) and math.isfinite(score):
        return 0.0
    return 1 - score / reference if reference else math.nan


def jsonable(value: Any) -> Any:
    """Undefined becomes None, and infinity "inf"."""
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [jsonable(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    return value
