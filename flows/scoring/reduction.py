"""Reduces scores to the additive tables that every report is made from."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics.catalog.metric import sums_of
from ...metrics.catalog.sums import Adder
from ...metrics.findings import SalesCount
from ...metrics.kernels.compiled import Ints
from ...metrics.kernels.grouping import add_named, number_groups, number_rows, range_by_cell
from ...sql.scores.suspects import DOUBT
from ...sql.scores.tables import HORIZON, SumTable, schema_of, sums_in
from ...sql.snapshot.snapshot import Batch, Snapshot
from .cases import Labels
from .cells import Cells, Grouper
from .counting import count_by_cell
from .engine import ScoredChunk
from .rows import texts
from .selecting import chosen_sales, chosen_slots
from .surprises import pick_surprises

Piece = dict[str, Any]
"""Some rows of a table, by column."""


class Reduction:
    def __init__(self, snapshot: Snapshot, chunk: ScoredChunk, *, for_one_window: bool = False) -> None:
        """Sums that serve one window alone need not keep its dates apart within each slice."""
        self._snapshot, self._chunk = snapshot, chunk
        self._segments = list(snapshot.rules.segments)
        self._period = snapshot.slots.period[chunk.cases.slot]
        self._dates_of_slices = [] if for_one_window else [self._period]
        self.grouper = Grouper(chunk)
        self.adder = Adder(chunk.forecasts.columns | self._finite_for_all())

    def sums(self, batch: Batch, *, opens_batch: bool) -> dict[SumTable, pa.Table]:
        pieces = {
            SumTable.TOTALS: self._totals(),
            SumTable.SLICES: [*self._slices(), *self._suspects()],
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
            tables.append(pa.table([piece.get(column, lacking) for column in schema.names], schema=schema))
        return pa.concat_tables(tables) if tables else schema.empty_table()

    def _finite_for_all(self) -> dict[str, Any]:
        cases, forecasts = self._chunk.cases, self._chunk.forecasts
        finite = cases.actual == np.floor(cases.actual)
        finite[forecasts.case[forecasts.columns["cross_entropy"] == np.inf]] = False
        return {"finite_for_all": finite[forecasts.case]}

    def _keys(self, case: Ints, model: pa.Array) -> Piece:
        return {
            "period": self._period[case],
            "segment": texts(self._chunk.segment[case], self._segments),
            "pattern": self._chunk.pattern[case],
            "model": model,
        }

    def _keys_of(self, forecast: Ints) -> Piece:
        chunk = self._chunk
        return self._keys(chunk.forecasts.case[forecast], texts(chunk.model[forecast], self._snapshot.models))

    def _reach(self, cells: Cells) -> Callable[[Ints], Piece]:
        """Gives the shortest and longest horizon in the group of each case."""
        slots, slot, group = self._snapshot.slots, self._chunk.cases.slot, cells.group_of_case
        dated = slice(None) if slots.has_origin.all() else slots.has_origin[slot]
        low, high = range_by_cell(group[dated], cells.groups, slots.horizon[slot[dated]])
        ends = {"shortest": pa.array(low, mask=low > high), "horizon": pa.array(high, mask=low > high)}
        return lambda case: {name: values.take(group[case]) for name, values in ends.items()}

    def _horizons(self) -> Labels:
        slots, slot = self._snapshot.slots, self._chunk.cases.slot
        own = slice(slot.min(initial=slots.period.size), slot.max(initial=0) + 1)
        coded = pa.array(slots.horizon[own], mask=~slots.has_origin[own]).dictionary_encode(null_encoding="encode")
        names = coded.dictionary.cast(pa.string()).fill_null("").to_pylist()
        return Labels(coded.indices.to_numpy().astype(np.int64)[slot - own.start], names)

    def _totals(self) -> list[Piece]:
        catalog, chunk = self._snapshot.catalog, self._chunk
        cells = self.grouper.cells([self._period])
        reach = self._reach(cells)
        sums = self.adder.add_up(sums_in(SumTable.TOTALS, catalog), cells.of_forecast, cells.forecast.size)
        pieces = [self._keys_of(cells.forecast) | reach(chunk.forecasts.case[cells.forecast]) | sums]
        for name, baseline in chunk.baselines.items():
            cell, firsts = number_groups(cells.group_of_case[baseline.case], chunk.pattern[baseline.case])
            case = baseline.case[firsts]
            sums = Adder(baseline.columns).add_up(sums_of(catalog.of_baseline), cell, firsts.size)
            pieces.append(self._keys(case, pa.repeat(name, case.size)) | reach(case) | sums)
        return pieces

    def _slices(self) -> Iterator[Piece]:
        """The forecasts are added up once, by all the dimensions together."""
        dimensions = self._chunk.slices | self._chunk.steps | {HORIZON: self._horizons()}
        cells = self.grouper.cells([*self._dates_of_slices, *(labels.codes for labels in dimensions.values())])
        sums = sums_in(SumTable.SLICES, self._snapshot.catalog)
        joint = self.adder.add_up(sums, cells.of_forecast, cells.forecast.size)
        for dimension, labels in dimensions.items():
            cell, keys = self._regrouped(cells.forecast, self._dates_of_slices, dimension, labels)
            yield keys | add_named(cell, len(keys["model"]), joint)

    def _suspects(self) -> Iterator[Piece]:
        """Always by date, as a doubt names its first and its last."""
        if labels := self._chunk.suspects:
            forecasts = np.flatnonzero((labels.codes > 0)[self._chunk.forecasts.case])
            cell, keys = self._regrouped(forecasts, [self._period], DOUBT, labels)
            adder = Adder({name: values[forecasts] for name, values in self.adder.columns.items()})
            yield keys | adder.add_up(sums_in(SumTable.SLICES, self._snapshot.catalog), cell, len(keys["model"]))

    def _regrouped(self, forecasts: Ints, dates: list[Ints], dimension: str, labels: Labels) -> tuple[Ints, Piece]:
        """The cell of each of these forecasts in one dimension, and the keys of those cells."""
        chunk, case = self._chunk, self._chunk.forecasts.case[forecasts]
        keys = [each[case] for each in (*dates, labels.codes, chunk.segment)]
        cell, firsts = number_rows([*keys, chunk.model[forecasts]], chunk.pattern[case])
        value = texts(labels.codes[case[firsts]], labels.texts)
        return cell, self._keys_of(forecasts[firsts]) | {"dimension": pa.repeat(dimension, firsts.size), "value": value}

    def _counts(self, batch: Batch) -> list[Piece]:
        codec, slots, models = self._snapshot.codec, self._snapshot.slots, self._snapshot.models
        first, cases, keys = batch.parts[0].slots.start, self._chunk.cases, self._chunk.keys_read
        periods, place = np.unique(slots.period[first : batch.parts[-1].slots.stop], return_inverse=True)
        cell = (place * len(models))[codec.slot(keys) - first] + codec.model(keys)
        pieces = []
        for kind, n in count_by_cell(self._chunk.counted, cell, periods.size * len(models)).items():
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
