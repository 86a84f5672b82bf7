"""Adds up the points of a group's series. Series share their errors, so a spread would be far too sure."""

from dataclasses import dataclass

import numpy as np

from ...metrics.forms.adding import Method
from ...metrics.forms.parts import expected_sales
from ...metrics.kernels.compiled import Flags, Floats, Ints, frozen
from ...metrics.kernels.convolution import add_rows
from ...metrics.kernels.grouping import add_by_cell
from ...sql.derive.history import Derivation
from ...sql.derive.writer import TotalWriter
from ...sql.shapes import RowShape
from ...sql.snapshot.staging import CHUNK_WORK
from .derived import Derived
from .stretches import Stretches

_ACTUAL, _COUNT = -2, -1


@dataclass(frozen=True, kw_only=True)
class Points:
    shared: Flags
    """For each stretch, whether every ranked model has all of it. Only those are added up, on both sides."""
    values: Floats
    """For each shared one: each model's point or NaN, then the actual, then 1."""


def points_of(stretches: Stretches, ranked: Flags) -> Points:
    parts, complete = stretches.parts, stretches.complete
    expected = parts.below_zero.copy()
    for forecasts, forecast in parts.built:
        expected[forecasts] += expected_sales(forecast, parts.stock[forecasts])
    sums = np.where(complete, add_by_cell(parts.cell, complete.size, expected).reshape(complete.shape), np.nan)
    shared = np.asarray(complete[:, ranked].all(axis=1))
    return Points(shared=shared, values=np.column_stack([sums, stretches.actual, np.ones(shared.size)])[shared])


class OverSeries:
    """It holds the sums of some spans, from `open` to `close`."""

    def __init__(self, derivation: Derivation, writer: TotalWriter, ranked: Flags) -> None:
        self._groups, self._writer, self._ranked = derivation.groups, writer, ranked
        self._derived = Derived.empty(derivation.parts)

    def open(self, spans: Ints) -> None:
        self._spans, self._place = spans, np.zeros(spans.max(initial=0) + 1, np.int64)
        self._place[spans] = np.arange(spans.size) * len(self._groups.series)
        cells = spans.size * len(self._groups.series)
        self._sums, self._reason = np.zeros((cells, self._ranked.size + 2)), np.zeros(cells, np.int64)
        self._lost = np.zeros(cells, np.int64)

    def add(self, stretches: Stretches, points: Points) -> None:
        cell = self._place[stretches.span] + self._groups.of_series[stretches.series]
        if not points.shared.all():
            lost = ~points.shared & stretches.offered[:, self._ranked].any(axis=1)
            np.maximum.at(self._reason, cell[lost], stretches.reason[lost])
            np.add.at(self._lost, cell[lost], 1)
            cell = cell[points.shared]
        add_rows(cell, frozen(points.values), self._sums)
        self._derived.used[stretches.series[points.shared]] = True

    def close(self) -> None:
        derived, models, filled = self._derived, self._ranked.size, self._sums[:, _COUNT] > 0
        derived.parts_left_out += int(self._lost[filled].sum())
        derived.leave_out(self._reason, (~filled & (self._lost > 0))[:, None] & self._ranked)
        cells, step = np.flatnonzero(filled), max(CHUNK_WORK // models, 1)
        for start in range(0, cells.size, step):
            points = self._sums[cells[start : start + step], :models]
            row, model = np.nonzero(~np.isnan(points))
            cell = cells[start + row]
            span, group = np.divmod(cell, len(self._groups.series))
            actual, never = self._sums[cell, _ACTUAL], np.zeros(cell.size, np.bool_)
            keys = self._writer.keys(span=self._spans[span], group=group, model=model, actual=actual, sold_out=never)
            self._writer.add_chunk([self._writer.rows(RowShape.POINT, keys | {"point": points[row, model]})])
            derived.methods[Method.POINTS] += np.bincount(model, minlength=models)

    def finish(self) -> Derived:
        self._derived.snapshot = self._writer.finish(self._derived.used)
        return self._derived
