"""Where a reader gets single scored forecasts from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Flags, Ints

_PERIOD_BITS = 40
CHARTED = ("series_id", "model", "period", "horizon", "point", "mean", "median", "low", "high")
SALES_SCHEMA = pa.schema({"series_id": pa.string(), "period": pa.int64(), "actual": pa.float64(), "state": pa.int8()})
"""In order of series and period. `actual` is NaN where it says nothing about demand, and `state` holds the bits of
`State`. Where an absent row means zero, each trading period of a span has a row."""


@dataclass(frozen=True)
class Span:
    """Some periods of one series, both ends included."""

    series_id: str
    first: int
    last: int


class RowSource(Protocol):
    def rows(self, spans: Sequence[Span] | None) -> Iterator[pa.Table]:
        """The scored forecasts in pieces: all with the `row_columns`, or those within the spans with the `CHARTED`."""

    def sales(self, spans: Sequence[Span]) -> pa.Table:
        """The actuals within any of the spans, in `SALES_SCHEMA`."""


class SpanFilter:
    """Tests rows whose series are given as places in one list of `ids`."""

    def __init__(self, spans: Sequence[Span], ids: pa.Array | pa.ChunkedArray) -> None:
        wanted = pa.array(sorted({span.series_id for span in spans}), pa.string())
        self._place = pc.fill_null(pc.index_in(ids, wanted), -1).to_numpy().astype(np.int64)
        own = pc.index_in(pa.array([span.series_id for span in spans], pa.string()), wanted).to_numpy()
        offset = own.astype(np.int64) << _PERIOD_BITS
        self._starts = np.sort(offset + np.array([span.first for span in spans], np.int64))
        self._ends = np.sort(offset + np.array([span.last for span in spans], np.int64))

    def holds(self, series: Ints, period: Ints) -> Flags:
        place = self._place[series]
        inside: Flags = place >= 0
        key = (place[inside] << _PERIOD_BITS) + period[inside]
        # More spans have begun than have ended.
        inside[inside] = np.searchsorted(self._starts, key, side="right") > np.searchsorted(self._ends, key)
        return inside


def within_periods(rows: pa.Table, first: int, last: int) -> pa.Table:
    inside = pc.and_(pc.greater_equal(rows["period"], first), pc.less_equal(rows["period"], last))
    return rows if pc.all(inside).as_py() else rows.filter(inside)
