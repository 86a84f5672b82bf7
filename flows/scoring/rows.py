"""A chunk's scores as a table with a row for each forecast."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics.kernels.compiled import Ints
from ...sql.scores.tables import row_columns
from ...sql.snapshot.snapshot import Snapshot
from .engine import ScoredChunk


def texts(codes: NDArray[Any], values: Sequence[str] | pa.Array) -> pa.DictionaryArray:
    dictionary = values if isinstance(values, pa.Array) else pa.array(values, pa.string())
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), dictionary, safe=False)


def _nullable(values: NDArray[Any]) -> pa.Array:
    """NaN becomes null. Most columns have none, and then need no copy."""
    return pa.array(values, from_pandas=bool(np.isnan(values.min(initial=0))))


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
    values = chunk.forecasts.columns
    return pa.record_batch(
        {
            name: keys[name]() if name in keys else _nullable(values[name][rows])
            for name in names
            if name in keys or name in values
        }
    )


def scored_rows(snapshot: Snapshot, chunk: ScoredChunk, periods: range | None = None) -> pa.Table:
    """As the store keeps them."""
    rows = slice(None)
    if periods is not None:
        slots = np.searchsorted(snapshot.slots.period, [periods.start, periods.stop])
        rows = slice(*np.searchsorted(chunk.forecasts.case, np.searchsorted(chunk.cases.slot, slots)))
    table = pa.table(select_rows(snapshot, chunk, rows, row_columns(snapshot.catalog)))
    # A file holds only the ids that it uses.
    ids = table["series_id"].combine_chunks()
    used = pc.dictionary_encode(ids.indices)
    own = pa.DictionaryArray.from_arrays(used.indices, ids.dictionary.take(used.dictionary), safe=False)
    return table.set_column(table.column_names.index("series_id"), "series_id", own)
