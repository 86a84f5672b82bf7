"""Scores to take away: a table by series, and one by forecast. Neither is made until it is asked for."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa

from ...metrics.catalog import Catalog, Metric, OriginSum
from ...metrics.catalog.metric import sums_of
from ..session import Session
from .by_series import Dimensions, SeriesSums
from .reader import ScoreReader
from .rows import RowSource, within_periods
from .tables import RATE, SLICE, SOLD_OUT, column_names, row_columns

_OURS = (SLICE + RATE, SLICE + SOLD_OUT)


@dataclass(frozen=True, kw_only=True)
class ScoreFrames:
    """It needs no open session, so it outlives the reader that it came from."""

    source: RowSource
    catalog: Catalog
    dimensions: Dimensions
    first: int
    last: int
    memory_limit: str

    @classmethod
    def of(cls, reader: ScoreReader, memory_limit: str) -> Self:
        return cls(
            source=reader.source,
            catalog=reader.catalog,
            dimensions=reader.dimensions,
            first=reader.first,
            last=reader.last,
            memory_limit=memory_limit,
        )

    def _rows(self) -> Iterator[pa.Table]:
        return (within_periods(piece, self.first, self.last) for piece in self.source.rows(None))

    def _users_names(self, columns: list[str]) -> dict[str, str]:
        """The user's slices among the columns, with their own names where none of ours is the same."""
        ours = {*row_columns(self.catalog), *self.catalog, "n"}
        names = {column: column.removeprefix(SLICE) for column in columns if column not in _OURS}
        return {column: column if name in ours else name for column, name in names.items()}

    def forecasts(self) -> Iterator[pa.Table]:
        """Every scored forecast, in pieces that all have the same columns."""
        slices = self._users_names(self.dimensions.all)
        for piece in self._rows():
            columns = {}
            for column, name in ({name: name for name in row_columns(self.catalog)} | slices).items():
                empty = pa.nulls(len(piece), pa.string() if column in slices else pa.float64())
                values = piece[column] if column in piece.column_names else empty
                columns[name] = values.cast(pa.string()) if pa.types.is_dictionary(values.type) else values
            yield pa.table(columns)

    def _series_metrics(self) -> list[Metric]:
        """Those that follow from a forecast's stored columns."""
        stored = set(row_columns(self.catalog))
        return [m for m in self.catalog.values() if all(stored.issuperset(each.columns) for each in m.sums)]

    def series(self) -> pa.Table:
        """A row for each model and series, over all the forecasts that the model made for it."""
        metrics, attributes = self._series_metrics(), self._users_names(list(self.dimensions.of_origins))
        sums = sums_of(metrics)
        with (
            tempfile.TemporaryDirectory(prefix="scorecast-") as folder,
            closing(Session(Path(folder), self.memory_limit)) as session,
        ):
            gathered = SeriesSums(Path(folder), self.catalog, Dimensions(list(attributes)), sums)
            for piece in self._rows():
                for batch in piece.to_batches():
                    gathered.add(batch)
            powers = {each.name: each.power for each in sums if isinstance(each, OriginSum)}
            origins = session.define(
                "scores/by_origin",
                relation=session.register(gathered.by_origin),
                patterns=None,
                powers=powers,
                clusters=1,
                constant=[],
                split_by=None,
            )
            table = session.table(
                "scores/series_frame",
                relation=session.register(gathered.by_series),
                origins=origins,
                attributes=list(attributes),
                sums=[name for name in column_names(sums) if name not in powers],
                scaled=list(powers),
            )
        totals = {name: table[name].to_numpy() for name in column_names(sums)}
        names = {"model": "model", "series_id": "series_id"} | attributes
        columns = {name: table[column] for column, name in names.items()}
        columns |= {"n": table["n"].cast(pa.int64()), "actual": table["actual"]}
        return pa.table(columns | {metric.name: pa.array(metric.value(totals), from_pandas=True) for metric in metrics})
