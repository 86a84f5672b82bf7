"""A private copy of the rows to score, as integers and in chunks, so that sources are held only briefly."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...metrics.caching import cached_property
from ...metrics.catalog import Catalog
from ...metrics.history.look_back import History
from ...metrics.history.scales import Carried
from ...metrics.kernels.compiled import Floats, Ints
from ..calendar.slots import Slots
from ..calendar.timeline import Timeline
from ..rules import Rules
from ..specs import Evaluation
from ..survey.parts import Part

_SERIES = "series.arrow"


class State(IntFlag):
    """The `state` column of history/coded.sql."""

    LACKS_ROWS = 1
    NOTHING_TO_SELL = 2
    SOLD_OUT = 4
    OVERSOLD = 8
    REPEATED = 16
    NEGATIVE = 32
    CONFLICT = 64


@dataclass(frozen=True)
class KeyCodec:
    """Packs slot, series and model into one integer that sorts in that order."""

    series_bits: int
    model_bits: int

    def pack(self, slot: Ints, model: Ints) -> Ints:
        return slot << (self.series_bits + self.model_bits) | model

    def slot(self, key: Ints) -> Ints:
        return key >> (self.series_bits + self.model_bits)

    def series(self, key: Ints) -> Ints:
        return (key >> self.model_bits) & ((1 << self.series_bits) - 1)

    def model(self, key: Ints) -> Ints:
        return key & ((1 << self.model_bits) - 1)


@dataclass(frozen=True)
class Batch:
    """Whole parts that are scored and stored together."""

    parts: list[Part]
    chunks: range
    keeps_series_whole: bool = True
    """Whether its chunks each hold a range of the series. Those of a total follow the order in which it was made."""

    @property
    def slots(self) -> Ints:
        return np.concatenate([np.arange(part.slots.start, part.slots.stop) for part in self.parts])


@dataclass(frozen=True, kw_only=True)
class HistoryFiles:
    """The actuals lie in a flat file for each column, which kernels use in place, however large it is."""

    folder: Path
    timeline: Timeline
    absent_is_zero: bool
    types: dict[str, np.dtype[Any]]
    labels: dict[str, list[str]]
    """For each slice column of the actuals, the texts that its codes stand for."""
    sales: Floats
    """For each period of the timeline, all that was sold."""

    def column(self, name: str) -> NDArray[Any]:
        """Mapped from disk anew for each use, so that its pages do not stay in this process's memory."""
        path, kind = history_file(self.folder, list(self.types).index(name)), self.types[name]
        return np.asarray(np.memmap(path, kind, "r")) if path.stat().st_size else np.zeros(0, kind)

    def history(self) -> History:
        return History(
            offsets=np.load(self.folder / "offsets.npy"),
            periods=self.column("period"),
            values=self.column("value"),
            first_period=self.timeline.first,
            trading=self.timeline.known,
            absent_is_zero=self.absent_is_zero,
        )


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    folder: Path
    rules: Rules
    evaluation: Evaluation
    label: str
    unused_columns: list[str]
    models: list[str]
    level_sets: Sequence[tuple[float, ...]]
    slots: Slots
    timeline: Timeline
    codec: KeyCodec
    batches: list[Batch]
    forecasts_file: Path
    pieces: list[list[int]]
    """For each chunk, its record batches in that file."""
    history_files: HistoryFiles
    carried: Carried

    @property
    def catalog(self) -> Catalog:
        return self.evaluation.catalog

    def save(self) -> None:
        (self.folder / "snapshot.pickle").write_bytes(pickle.dumps(self))

    @classmethod
    def open(cls, folder: Path) -> Self:
        snapshot: Self = pickle.loads((folder / "snapshot.pickle").read_bytes())
        return snapshot

    def rows(self, chunk: int) -> pa.Table:
        with pa.memory_map(str(self.forecasts_file)) as file:
            reader = pa.ipc.open_file(file)
            return pa.Table.from_batches(map(reader.get_batch, self.pieces[chunk]), reader.schema)

    @cached_property
    def series(self) -> pa.Table:
        """series_id, with any weight and attributes, by code."""
        with pa.memory_map(str(self.folder / _SERIES)) as file:
            return pa.ipc.open_file(file).read_all()

    @cached_property
    def weights(self) -> Floats | None:
        """NaN for a series without one."""
        return self.series["weight"].to_numpy() if self.rules.weight else None

    def outcome(self, column: str) -> NDArray[Any]:
        return self.history_files.column(column)

    @property
    def history(self) -> History:
        return self.history_files.history()


def write_series(series: pa.Table, folder: Path) -> None:
    with pa.ipc.new_file(str(folder / _SERIES), series.schema) as writer:
        writer.write_table(series.combine_chunks())


def history_file(folder: Path, column: int) -> Path:
    return folder / f"history-{column}.bin"
