"""Reduces scores to the additive tables that every report is made from."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics import best_attainable
from ...metrics.forms.forecast import CROSS_ENTROPY, MEAN, MEDIAN, RPS
from ...metrics.history.rate_bins import rate_bin
from ...metrics.kernels.compiled import Floats, Ints
from ...metrics.kernels.sums import largest_in_cells, number_groups, pit_sums, score_sums
from ...sql.scores.tally import BASELINE, RATE, SCHEMAS, SOLD_OUT, STORED, SURPRISES_KEPT
from ...sql.snapshot.snapshot import Batch, Snapshot, State
from .assembly import spans
from .engine import Results, Scored

Columns = dict[str, Any]


def _table(name: str, pieces: list[Columns]) -> pa.Table:
    """Columns that a piece lacks are NaN, which stays undefined in every later sum."""
    schema, tables = SCHEMAS[name], []
    for piece in pieces:
        lacking = np.full(len(piece["model"]), np.nan)
        tables.append(pa.table([piece.get(column, lacking) for column in schema.names], schema.names).cast(schema))
    return pa.concat_tables(tables) if tables else schema.empty_table()


def _texts(codes: NDArray[Any], texts: list[str]) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), pa.array(texts, pa.string()), safe=False)


def _nullable(values: NDArray[Any]) -> pa.Array:
    """NaN becomes null. Most columns have none, and then need no copy."""
    return pa.array(values, from_pandas=bool(np.isnan(values.min(initial=0))))


class Reduction:
    def __init__(self, snapshot: Snapshot, scored: Scored) -> None:
        self._snapshot, self._scored = snapshot, scored
        self._segments = list(snapshot.rules.segments)
        self._period = snapshot.slots.period[scored.cases.slot]
        self._models_in_case = np.bincount(scored.results.case, minlength=self._period.size)
        self._first_row = np.cumsum(self._models_in_case) - self._models_in_case
        self._place_in_case = np.arange(scored.model.size) - self._first_row[scored.results.case]
        self._weight: Floats | None = None
        if snapshot.rules.weight:
            self._weight = snapshot.series["weight"].to_numpy()[scored.cases.series]

    def sums(self, batch: Batch, first_chunk: bool) -> dict[str, pa.Table]:
        return {
            "totals": self._totals(),
            "slices": self._slices(),
            "counts": self._counts(batch, first_chunk),
            "surprises": self._surprises(),
        }

    def _cells(self, labels: Ints) -> tuple[Ints, Ints, Ints, Columns]:
        """A cell for each model in each group of cases with the same label, segment and pattern.

        Returns each case's group, each forecast's cell, a case for each cell, and the cells' keys.
        """
        scored = self._scored
        group, firsts = number_groups(labels * len(self._segments) + scored.segment, scored.pattern)
        sizes = self._models_in_case[firsts]
        cell = (np.cumsum(sizes) - sizes)[group][scored.results.case] + self._place_in_case
        case = np.repeat(firsts, sizes)
        model = scored.model[spans(self._first_row[firsts], sizes)]
        return group, cell, case, self._keys(case, _texts(model, self._snapshot.models))

    def _keys(self, case: Ints, model: pa.Array) -> Columns:
        scored = self._scored
        return {
            "period": self._period[case],
            "segment": _texts(scored.segment[case], self._segments),
            "pattern": scored.pattern[case],
            "model": model,
        }

    @staticmethod
    def _score_sums(results: Results, cell: Ints, cells: int, extra: tuple[str, ...] = ("wis",)) -> Columns:
        added = {name: np.bincount(cell, results.extra[name], cells) for name in extra if name in results.extra}
        return score_sums(cell, cells, results.actual, results.scores) | added

    def _totals(self) -> pa.Table:
        scored, slots = self._scored, self._snapshot.slots
        group, cell, case, keys = self._cells(scored.cases.slot)
        best = best_attainable(scored.rate)
        of_cases = {"rate": best.rate, "best_mae": best.mae, "best_mrps": best.mrps}
        of_cases["best_cross_entropy"] = best.cross_entropy
        shared = {name: np.bincount(group, values)[group[case]] for name, values in of_cases.items()}
        cross_entropy = scored.results.scores[CROSS_ENTROPY]
        whole = scored.cases.actual == np.floor(scored.cases.actual)
        whole[scored.results.case[cross_entropy == np.inf]] = False
        shared["finite_n"] = np.bincount(group, whole)[group[case]]
        finite = np.where(whole[scored.results.case], cross_entropy, 0)
        shared["finite_cross_entropy"] = np.bincount(cell, finite, case.size)
        sides = [(scored.results, cell, case, keys | shared)]

        fitted = scored.baseline.case
        cell, firsts = number_groups(group[fitted], scored.pattern[fitted])
        case = fitted[firsts]
        sides.append((scored.baseline, cell, case, self._keys(case, pa.repeat(BASELINE, case.size))))
        pieces = []
        for results, cell, case, columns in sides:
            slot = scored.cases.slot[case]
            columns["horizon"] = pa.array(slots.horizon[slot], mask=~slots.has_origin[slot])
            columns |= self._score_sums(results, cell, case.size, tuple(SCHEMAS["totals"].names))
            pieces.append(columns | pit_sums(cell, case.size, results.scores) | self._money(results, cell, case.size))
        return _table("totals", pieces)

    def _money(self, results: Results, cell: Ints, cells: int) -> Columns:
        if self._weight is None:
            return {}
        weight = self._weight[results.case]
        known = np.fmax(weight, 0)
        values = {"actual": results.actual, "mean": results.scores[MEAN], "rps": results.scores[RPS]}
        sums = {f"weighted_{name}": np.bincount(cell, known * value, cells) for name, value in values.items()}
        return sums | {"weighted_n": np.bincount(cell, weight >= 0, cells)}

    def _slices(self) -> pa.Table:
        scored = self._scored
        bins = rate_bin(scored.rate)
        dimensions = {RATE: (bins, [str(index) for index in range(bins.max(initial=0) + 1)]), **scored.slices}
        if self._snapshot.rules.stock == "in_stock":
            sold_out = (scored.cases.state & State.SOLD_OUT > 0).astype(np.int64)
            dimensions[SOLD_OUT] = sold_out, ["in stock", "sold out"]
        pieces = []
        for dimension, (codes, texts) in dimensions.items():
            _, cell, case, keys = self._cells(self._period * len(texts) + codes)
            labels = {"dimension": pa.repeat(dimension, case.size), "value": _texts(codes[case], texts)}
            pieces.append(keys | labels | self._score_sums(scored.results, cell, case.size))
        return _table("slices", pieces)

    def series(self) -> pa.Table:
        """Sums by series. The store needs none, because its rows serve."""
        scored = self._scored
        _, cell, case, keys = self._cells(scored.cases.series)
        sums = self._score_sums(scored.results, cell, case.size)
        return _table("series", [keys | sums | {"series": scored.cases.series[case]}])

    def _counts(self, batch: Batch, first_chunk: bool) -> pa.Table:
        snapshot, scored = self._snapshot, self._scored
        slots, models = snapshot.slots, snapshot.models
        first = batch.parts[0].slots.start
        pieces: list[Columns] = []

        def add(kind: str, period: Ints, n: NDArray[Any], model: pa.Array | None = None) -> None:
            model = pa.repeat(BASELINE, n.size) if model is None else model
            pieces.append({"period": period, "model": model, "kind": pa.repeat(kind, n.size), "n": n})

        for kind, keys in scored.counted:
            if keys.size:
                n = np.bincount((snapshot.codec.slot(keys) - first) * len(models) + snapshot.codec.model(keys))
                slot, model = np.divmod(np.flatnonzero(n), len(models))
                add(kind, slots.period[slot + first], n[n > 0], _texts(model, models))
        # Several origins may forecast one sale.
        sold = np.flatnonzero(scored.cases.actual > 0)
        if np.unique(slots.period[batch.slots]).size < batch.slots.size:
            sold = sold[number_groups(scored.cases.entry[sold], self._period[sold])[1]]
        units = scored.cases.actual[sold]
        for kind, amounts in {"sales_forecast": units, "single_sale": units == 1}.items():
            by_slot = np.bincount(scored.cases.slot[sold] - first, amounts)
            add(kind, slots.period[first : first + by_slot.size], by_slot)
        if first_chunk:
            periods = np.unique(slots.period[batch.slots[slots.reason[batch.slots] == 0]])
            add("sales", periods, snapshot.sales[periods - snapshot.timeline.first])
            firsts = slots.period[[part.slots.start for part in batch.parts]]
            for kind in batch.parts[0].oddities:
                add(kind, firsts, np.array([part.oddities[kind] for part in batch.parts]))
        table = _table("counts", pieces)
        return table.filter(pc.greater(table["n"], 0))

    def _surprises(self) -> pa.Table:
        scored, models = self._scored, len(self._snapshot.models)
        results = scored.results
        slot = scored.cases.slot[results.case]
        cell = (slot - slot[:1]) * models + scored.model
        cross_entropy, rps = results.scores[CROSS_ENTROPY], results.scores[RPS]
        kinds = {
            "impossible": (rps, cross_entropy == np.inf),
            "unlikely": (cross_entropy, cross_entropy < np.inf),
            "missed": (rps, np.isnan(cross_entropy)),
        }
        pieces = []
        for kind, (size, among) in kinds.items():
            if among.any():
                rows = largest_in_cells(cell, int(cell[-1]) + models, size, among, SURPRISES_KEPT)
                pieces.append(self._columns(rows) | {"kind": pa.repeat(kind, rows.size), "size": size[rows]})
        return _table("surprises", pieces)

    def _columns(self, rows: Ints | slice) -> Columns:
        scored, slots = self._scored, self._snapshot.slots
        results = scored.results
        case = results.case[rows]
        slot = scored.cases.slot[case]
        series = pc.dictionary_encode(scored.cases.series[case])
        ids = self._snapshot.series["series_id"].take(series.dictionary).combine_chunks()
        scores = {"mean": MEAN, "median": MEDIAN, "rps": RPS, "cross_entropy": CROSS_ENTROPY}
        return self._keys(case, _texts(scored.model[rows], self._snapshot.models)) | {
            "series_id": pa.DictionaryArray.from_arrays(series.indices, ids, safe=False),
            "horizon": pa.array(slots.horizon[slot].astype(np.int32), mask=~slots.has_origin[slot]),
            "actual": results.actual[rows],
            **{name: results.scores[index, rows] for name, index in scores.items()},
        }

    def rows(self, first: int, last: int) -> pa.Table:
        """The scores of each forecast for the periods from `first` to `last`, as the store keeps them."""
        scored, slots, calendar = self._scored, self._snapshot.slots, self._snapshot.rules.calendar
        edges = np.append(self._first_row, scored.model.size)[np.searchsorted(self._period, [first, last + 1])]
        rows = slice(*edges)
        case = scored.results.case[rows]
        slot = scored.cases.slot[case]
        columns = self._columns(rows)
        columns["origin"] = calendar.values(slots.origin, ~slots.has_origin).take(slot)
        columns["date"] = calendar.values(calendar.stamp(slots.period)).take(slot)
        columns |= {name: values[rows] for name, values in scored.results.extra.items() if name in STORED}
        if self._weight is not None:
            columns["weight"] = self._weight[case]
        return pa.table(
            {
                name: _nullable(values) if isinstance(values := columns[name], np.ndarray) else values
                for name in STORED
                if name in columns
            }
        )
