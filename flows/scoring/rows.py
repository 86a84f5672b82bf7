"""A chunk's scores as a table with a row for each forecast."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...metrics.kernels.compiled import Ints
from ...sql.scores.by_series import with_own_ids
from ...sql.scores.tables import RATE, SLICE, SOLD_OUT, row_columns
from ...sql.snapshot.snapshot import Snapshot
from .cases import Labels
from .engine import ScoredChunk


def texts(codes: NDArray[Any], values: Sequence[str] | pa.Array) -> pa.DictionaryArray:
    dictionary = values if isinstance(values, pa.Array) else pa.array(values, pa.string())
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), dictionary, safe=False)


def _nullable(values: NDArray[Any]) -> pa.Array:
    """NaN becomes null. Most columns have none, and then need no copy."""
    return pa.array(values, from_pandas=bool(np.isnan(values.min(initial=0))))


def _labels(labels: Labels, case: Ints) -> pa.DictionaryArray:
    return texts(labels.codes[case], labels.texts)


def slice_columns(snapshot: Snapshot) -> list[str]:
    ours = [RATE, SOLD_OUT] if snapshot.rules.stock == "in_stock" else [RATE]
    return [SLICE + name for name in (*ours, *snapshot.rules.slices)]


def select_rows(snapshot: Snapshot, chunk: ScoredChunk, rows: Ints | slice, names: Sequence[str]) -> pa.RecordBatch:
    """Some columns of some forecasts, without those that nothing gave."""
    slots, calendar, case = snapshot.slots, snapshot.rules.calendar, chunk.forecasts.case[rows]
    slot = chunk.cases.slot[case]
    keys: dict[str, Callable[[], object]] = {
        "model": lambda: texts(chunk.model[rows], snapshot.models),
        "series_id": lambda: texts(chunk.cases.series[case], snapshot.series["series_id"].chunk(0)),
        "origin": lambda: calendar.values(slots.origin, ~slots.has_origin).take(slot),
        "date": lambda: calendar.values(calendar.stamp(slots.period)).take(slot),
        "horizon": lambda: pa.array(slots.horizon[slot].astype(np.int32), mask=~slots.has_origin[slot]),
        "segment": lambda: texts(chunk.segment[case], list(snapshot.rules.segments)),
        "period": lambda: slots.period[slot],
        "pattern": lambda: chunk.pattern[case],
    }
    for name, labels in chunk.slices.items():
        keys[SLICE + name] = partial(_labels, labels, case)
    values = chunk.forecasts.columns
    return pa.record_batch(
        {
            name: keys[name]() if name in keys else _nullable(values[name][rows])
            for name in names
            if name in keys or name in values
        }
    )


def scored_rows(snapshot: Snapshot, chunk: ScoredChunk, periods: range | None = None) -> pa.Table:
    """With the store's columns."""
    rows = slice(None)
    if periods is not None:
        slots = np.searchsorted(snapshot.slots.period, [periods.start, periods.stop])
        rows = slice(*np.searchsorted(chunk.forecasts.case, np.searchsorted(chunk.cases.slot, slots)))
    table = pa.table(select_rows(snapshot, chunk, rows, row_columns(snapshot.catalog) + slice_columns(snapshot)))
    ids = with_own_ids(table["series_id"].combine_chunks())
    return table.set_column(table.column_names.index("series_id"), "series_id", ids)
