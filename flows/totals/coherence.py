"""How far the totals that a model sent are from the sums of its own parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.forms.parts import expected_sales
from ...metrics.kernels.compiled import Floats, Ints
from ...reports.summary.totals import Coherence
from ...sql.snapshot.snapshot import Snapshot
from ..scoring.assembly import Assembly
from ..scoring.building import Builder
from ..scoring.selecting import chosen_rows


@dataclass(frozen=True, kw_only=True)
class StagedLevel:
    name: str
    snapshot: Snapshot
    parts: pa.Table
    """A row for each `total` and each `part` of it, by their ids."""


def _means(snapshot: Snapshot) -> Iterator[tuple[Ints, Floats]]:
    """The keys of the usable forecasts and their means as sent, in pieces."""
    for chunk in range(len(snapshot.pieces)):
        assembly = Assembly(chosen_rows(snapshot, snapshot.rows(chunk)), snapshot)
        builder, means = Builder(assembly, snapshot), np.full(assembly.key.size, np.nan)
        for forecasts, forecast in builder.build(np.ones(means.size, np.bool_)):
            means[forecasts] = expected_sales(forecast, np.full(forecasts.size, np.inf))
        for forecasts, sent in builder.negative_means:
            means[forecasts] += sent
        yield assembly.key[~np.isnan(means)], means[~np.isnan(means)]


def _codes(ids: pa.Array | pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> Ints:
    return np.asarray(pc.fill_null(pc.index_in(ids, among), -1), np.int64)


class _Sums:
    """Slots × totals × models of one level, where the last of each stands for what the level lacks."""

    def __init__(self, level: StagedLevel, bottom: Snapshot) -> None:
        own = self._own = level.snapshot
        self._codec = bottom.codec
        slots = [[*zip(each.period.tolist(), each.origin.tolist(), strict=True)] for each in (own.slots, bottom.slots)]
        places = {slot: place for place, slot in enumerate(slots[0])}
        self._slot = np.array([places.get(slot, -1) for slot in slots[1]])
        totals = np.append(_codes(level.parts["total"], own.series["series_id"]), -1)
        self._total = totals[_codes(bottom.series["series_id"], level.parts["part"])]
        self._model = _codes(pa.array(bottom.models), pa.array(own.models))
        self._sums, self._counts = np.zeros((2, len(slots[0]) + 1, len(own.series) + 1, len(own.models) + 1))

    def add(self, key: Ints, means: Floats) -> None:
        codec = self._codec
        cell = self._slot[codec.slot(key)], self._total[codec.series(key)], self._model[codec.model(key)]
        flat = np.ravel_multi_index(cell, self._sums.shape, mode="wrap")
        np.add.at(self._sums.reshape(-1), flat, means)
        np.add.at(self._counts.reshape(-1), flat, 1.0)

    def coherence(self) -> list[Coherence]:
        """Where the model has as many of a total's parts as any model has."""
        own, most = self._own, np.maximum(self._counts[..., :-1].max(axis=2), 1)
        found = np.zeros((4, len(own.models)))
        for key, means in _means(own):
            slot, total, model = own.codec.slot(key), own.codec.series(key), own.codec.model(key)
            whole, parts = self._counts[slot, total, model] == most[slot, total], self._sums[slot, total, model]
            for row, values in zip(found, (1, parts, np.abs(means - parts), means - parts), strict=True):
                row += np.bincount(model, values * whole, row.size)
        return [
            Coherence(model=model, n=int(n), gap=gap / parts, excess=excess / parts)
            for model, (n, parts, gap, excess) in zip(own.models, found.T.tolist(), strict=True)
            if parts > 0
        ]


def coherence_of(levels: Sequence[StagedLevel], bottom: Snapshot) -> list[list[Coherence]]:
    sums = [_Sums(level, bottom) for level in levels]
    for key, means in _means(bottom) if sums else ():
        for each in sums:
            each.add(key, means)
    return [each.coherence() for each in sums]
