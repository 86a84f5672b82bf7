"""The actuals of a few series, for charts."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics.history.look_back import History
from ..scores.rows import SALES_SCHEMA, Span


def sales_within(spans: Sequence[Span], ids: pa.ChunkedArray, history: History, state: NDArray[np.int8]) -> pa.Table:
    """`ids` name the history's series, and `state` has a value for each of its entries."""
    # The ids may be millions, so it is the spans' that are hashed.
    found = np.flatnonzero(pc.is_in(ids, pa.array([span.series_id for span in spans], pa.string())))
    codes = dict(zip(ids.take(found).to_pylist(), found.tolist(), strict=True))
    count = history.trading.size
    keys = [
        codes[span.series_id] * count
        + np.arange(max(span.first - history.first_period, 0), min(span.last + 1 - history.first_period, count))
        for span in spans
        if span.series_id in codes
    ]
    series, place = np.divmod(np.unique(np.concatenate([np.zeros(0, np.int64), *keys])), max(count, 1))
    entry = history.find(series, place + history.first_period)
    known = (entry >= 0) | (history.trading[place] & history.absent_is_zero)
    series, place, entry = series[known], place[known], entry[known]
    actual, states = np.zeros(entry.size), np.zeros(entry.size, np.int8)
    actual[entry >= 0], states[entry >= 0] = history.values[entry[entry >= 0]], state[entry[entry >= 0]]
    return pa.table([ids.take(series), place + history.first_period, actual, states], schema=SALES_SCHEMA)
