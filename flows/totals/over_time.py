"""Adds up each series' forecasts over a span, to a distribution."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...metrics import NegativeBinomial, Pmf, Point, Samples
from ...metrics.forms.adding import Added, Method, Parts, add_up
from ...metrics.kernels.compiled import Floats, Ints
from ...metrics.kernels.grouping import add_by_cell
from ...sql.derive.writer import TotalWriter
from ...sql.shapes import RowShape
from ...sql.snapshot.snapshot import Snapshot
from .derived import Derived
from .stretches import Stretches


@dataclass(frozen=True)
class SpanSums:
    pieces: list[pa.RecordBatch]
    methods: Ints
    has_own_draws: bool


class OverTime:
    """`prepare` may run in any thread. The rest runs in order."""

    def __init__(self, parts: Snapshot, writer: TotalWriter) -> None:
        self._writer, self._derived, self._has_own_draws = writer, Derived.empty(parts), False
        self._whole = np.ones(len(parts.series), np.bool_)
        for values in map(parts.outcome, {"value", "stock"}.intersection(parts.history_files.types)):
            fractions = np.flatnonzero(np.floor(values) < values)
            self._whole[np.searchsorted(parts.history.offsets, fractions, side="right") - 1] = False

    def prepare(self, stretches: Stretches) -> SpanSums:
        parts, cells = stretches.parts, np.flatnonzero(stretches.complete)
        total = np.where(parts.used, (np.cumsum(stretches.complete) - 1)[parts.cell], -1)
        below_zero = add_by_cell(total + 1, cells.size + 1, parts.below_zero)[1:]
        given = Parts(
            built=parts.built,
            total=total,
            period=parts.period,
            stock=parts.stock,
            actual=parts.actual,
            whole=self._whole[stretches.series][parts.cell // stretches.complete.shape[1]],
        )
        pieces, methods, has_own_draws = [], np.zeros_like(self._derived.methods), False
        for added in add_up(given):
            stretch, model = np.divmod(cells[added.totals], stretches.complete.shape[1])
            keys = self._writer.keys(
                span=stretches.span[stretch],
                group=stretches.series[stretch],
                model=model,
                actual=stretches.actual[stretch],
                sold_out=stretches.sold_out[stretch],
            )
            pieces += self._rows(added, keys, below_zero[added.totals])
            np.add.at(methods, (np.asarray(added.method), model), 1)
            has_own_draws |= isinstance(added.forecast, Samples) and added.method is Method.INDEPENDENT
        return SpanSums(pieces, methods, has_own_draws)

    def _rows(self, added: Added, keys: dict[str, object], below_zero: Floats) -> list[pa.RecordBatch]:
        """Points and bare means add up as they were sent, even where one is negative."""
        forecast, rows = added.forecast, self._writer.rows
        if isinstance(forecast, Point):
            return [rows(RowShape.POINT, keys | {"point": forecast.value + below_zero})]
        if isinstance(forecast, NegativeBinomial):
            bare = forecast.size == np.inf
            return [
                rows(RowShape.POISSON, keys | {"mean": forecast.mean + below_zero}).filter(bare),
                rows(RowShape.NEGATIVE_BINOMIAL, keys | {"mean": forecast.mean, "size": forecast.size}).filter(~bare),
            ]
        if isinstance(forecast, Pmf):
            _, chances, offsets, _ = forecast._tables()
            return [rows(RowShape.TABLE_LIST, keys | {"pmf": pa.ListArray.from_arrays(offsets, chances)})]
        assert isinstance(forecast, Samples)
        offsets = np.arange(len(forecast.draws) + 1) * forecast.draws.shape[1]
        draws = pa.ListArray.from_arrays(offsets, forecast.draws.ravel())
        return [rows(RowShape.SAMPLE_LIST, keys | {"samples": draws})]

    def add(self, stretches: Stretches, sums: SpanSums) -> None:
        derived = self._derived
        self._writer.add_chunk(sums.pieces)
        self._has_own_draws |= sums.has_own_draws
        derived.methods += sums.methods
        derived.used[stretches.series] = True
        derived.leave_out(stretches.reason, stretches.offered & ~stretches.complete)

    def finish(self) -> Derived:
        self._derived.snapshot = self._writer.finish(self._derived.used, has_own_draws=self._has_own_draws)
        return self._derived
