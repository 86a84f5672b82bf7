"""Reduces scores to the additive tables that every report is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics.catalog.metric import sums_of
from ...metrics.catalog.sums import Adder
from ...metrics.findings import SalesCount
from ...metrics.kernels.compiled import Ints
from ...metrics.kernels.grouping import number_groups, range_by_cell
from ...sql.scores.tables import HORIZON, SumTable, schema_of, sums_in
from ...sql.snapshot.snapshot import Batch, Snapshot
from .cases import Labels
from .engine import ScoredChunk
from .rows import texts
from .runs import ranges
from .selecting import chosen_sales, chosen_slots
from .surprises import pick_surprises

Piece = dict[str, Any]
"""Some rows of a table, by column."""


@dataclass(frozen=True, kw_only=True)
class _Cells:
    """A cell for each model in each group of cases."""

    of_forecast: Ints
    case: Ints
    """One for each cell, which stands for its group."""
    model: pa.Array


class Reduction:
    def __init__(self, snapshot: Snapshot, chunk: ScoredChunk, *, for_one_window: bool = False) -> None:
        """Sums that serve one window alone need not keep its dates apart within each horizon."""
        self._for_one_window = for_one_window
        self._snapshot, self._chunk = snapshot, chunk
        self._segments = list(snapshot.rules.segments)
        self._period = snapshot.slots.period[chunk.cases.slot]
        self._models_in_case = np.bincount(chunk.forecasts.case, minlength=self._period.size)
        self._first_row = np.cumsum(self._models_in_case) - self._models_in_case
        self._place_in_case = np.arange(chunk.model.size) - self._first_row[chunk.forecasts.case]
        self.adder = Adder(chunk.forecasts.columns | self._finite_for_all())

    def sums(self, batch: Batch, *, opens_batch: bool) -> dict[SumTable, pa.Table]:
        pieces = {
            SumTable.TOTALS: self._totals(),
            SumTable.SLICES: self._slices(),
            SumTable.COUNTS: self._counts(batch) + (self._counts_of_dates(batch) if opens_batch else []),
            SumTable.SURPRISES: list(pick_surprises(self._snapshot, self._chunk)),
        }
        tables = {name: self._table(name, each) for name, each in pieces.items()}
        tables[SumTable.COUNTS] = tables[SumTable.COUNTS].filter(pc.greater(tables[SumTable.COUNTS]["n"], 0))
        return tables

    def _table(self, name: SumTable, pieces: list[Piece]) -> pa.Table:
        """Columns that a piece lacks are NaN, which stays undefined in every later sum."""
        schema, tables = schema_of(name, self._snapshot.catalog), []
        for piece in pieces:
            lacking = np.full(len(piece["model"]), np.nan)
            tables.append(pa.table([piece.get(column, lacking) for column in schema.names], schema.names).cast(schema))
        return pa.concat_tables(tables) if tables else schema.empty_table()

    def _finite_for_all(self) -> dict[str, Any]:
        cases, forecasts = self._chunk.cases, self._chunk.forecasts
        finite = cases.actual == np.floor(cases.actual)
        finite[forecasts.case[forecasts.columns["cross_entropy"] == np.inf]] = False
        return {"finite_for_all": finite[forecasts.case]}

    def _groups(self, labels: Ints) -> tuple[Ints, Ints]:
        """Each case's group, by label, segment and pattern, and the first case of each group."""
        return number_groups(labels * len(self._segments) + self._chunk.segment, self._chunk.pattern)

    def _cells(self, group: Ints, firsts: Ints) -> _Cells:
        sizes = self._models_in_case[firsts]
        return _Cells(
            of_forecast=(np.cumsum(sizes) - sizes)[group][self._chunk.forecasts.case] + self._place_in_case,
            case=np.repeat(firsts, sizes),
            model=texts(self._chunk.model[ranges(self._first_row[firsts], sizes)], self._snapshot.models),
        )

    def _keys(self, cells: _Cells) -> Piece:
        return {
            "period": self._period[cells.case],
            "segment": texts(self._chunk.segment[cells.case], self._segments),
            "pattern": self._chunk.pattern[cells.case],
            "model": cells.model,
        }

    def _reach(self, group: Ints, groups: int) -> Callable[[_Cells], Piece]:
        """Gives the shortest and longest horizon in the group of each cell."""
        slots, slot = self._snapshot.slots, self._chunk.cases.slot
        dated = slots.has_origin[slot]
        low, high = range_by_cell(group[dated], groups, slots.horizon[slot[dated]])
        ends = {"shortest": pa.array(low, mask=low > high), "horizon": pa.array(high, mask=low > high)}
        return lambda cells: {name: values.take(group[cells.case]) for name, values in ends.items()}

    def _horizons(self) -> Labels:
        slots, slot = self._snapshot.slots, self._chunk.cases.slot
        own = slice(slot.min(initial=slots.period.size), slot.max(initial=0) + 1)
        coded = pa.array(slots.horizon[own], mask=~slots.has_origin[own]).dictionary_encode(null_encoding="encode")
        names = coded.dictionary.cast(pa.string()).fill_null("").to_pylist()
        return Labels(coded.indices.to_numpy().astype(np.int64)[slot - own.start], names)

    def _totals(self) -> list[Piece]:
        catalog = self._snapshot.catalog
        group, firsts = self._groups(self._period)
        reach = self._reach(group, firsts.size)
        cells = self._cells(group, firsts)
        sums = self.adder.add_up(sums_in(SumTable.TOTALS, catalog), cells.of_forecast, cells.case.size)
        pieces = [self._keys(cells) | reach(cells) | sums]
        for name, baseline in self._chunk.baselines.items():
            cell, firsts = number_groups(group[baseline.case], self._chunk.pattern[baseline.case])
            cells = _Cells(of_forecast=cell, case=baseline.case[firsts], model=pa.repeat(name, firsts.size))
            pieces.append(
                self._keys(cells)
                | reach(cells)
                | Adder(baseline.columns).add_up(sums_of(catalog.of_baseline), cell, firsts.size)
            )
        return pieces

    def _slices(self) -> list[Piece]:
        sums, pieces = sums_in(SumTable.SLICES, self._snapshot.catalog), []
        for dimension, labels in (self._chunk.slices | self._chunk.steps | {HORIZON: self._horizons()}).items():
            period = 0 if dimension == HORIZON and self._for_one_window else self._period
            cells = self._cells(*self._groups(period * len(labels.texts) + labels.codes))
            count = cells.case.size
            names = {"dimension": pa.repeat(dimension, count), "value": texts(labels.codes[cells.case], labels.texts)}
            pieces.append(self._keys(cells) | names | self.adder.add_up(sums, cells.of_forecast, count))
        return pieces

    def _counts(self, batch: Batch) -> list[Piece]:
        codec, slots, models = self._snapshot.codec, self._snapshot.slots, self._snapshot.models
        first, cases = batch.parts[0].slots.start, self._chunk.cases
        periods, place = np.unique(slots.period[first : batch.parts[-1].slots.stop], return_inverse=True)
        pieces = []
        for kind, keys in self._chunk.counted:
            if keys.size:
                n = np.bincount(place[codec.slot(keys) - first] * len(models) + codec.model(keys))
                period, model = np.divmod(np.flatnonzero(n), len(models))
                pieces.append(_count(kind, periods[period], n[n > 0]) | {"model": texts(model, models)})
        # Several origins may forecast one sale.
        sold = np.flatnonzero(cases.actual > 0)
        if periods.size < place.size:
            sold = sold[number_groups(cases.entry[sold], self._period[sold])[1]]
        units = cases.actual[sold]
        for kind, amounts in {SalesCount.SALES_FORECAST: units, SalesCount.SINGLE_SALE: units == 1}.items():
            pieces.append(_count(kind, periods, np.bincount(place[cases.slot[sold] - first], amounts, periods.size)))
        return pieces

    def _counts_of_dates(self, batch: Batch) -> list[Piece]:
        snapshot, slots = self._snapshot, self._snapshot.slots
        scored = (slots.reason == 0) & chosen_slots(snapshot)
        periods = np.unique(slots.period[batch.slots[scored[batch.slots]]])
        firsts = slots.period[[part.slots.start for part in batch.parts]]
        sales = chosen_sales(snapshot)
        return [
            *([] if sales is None else [_count(SalesCount.SALES, periods, sales[periods - snapshot.timeline.first])]),
            *(
                _count(kind, firsts, np.array([part.oddities[kind] for part in batch.parts]))
                for kind in batch.parts[0].oddities
            ),
        ]


def _count(kind: str, period: Ints, n: NDArray[Any]) -> Piece:
    return {"period": period, "model": pa.nulls(n.size, pa.string()), "kind": pa.repeat(str(kind), n.size), "n": n}
