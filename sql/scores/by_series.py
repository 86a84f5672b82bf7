"""Sums by series, and by series and origin. They are not stored: for one date they are as large as the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.catalog import Catalog, OriginSum, Sum
from ...metrics.catalog.metric import sums_of
from ...metrics.catalog.point_errors import POINT_ERROR
from ...metrics.catalog.scaled import SCALED_N
from ...metrics.catalog.sums import ACTUAL, MEAN, Adder, N
from ...metrics.kernels.compiled import Codes, Floats, Ints
from ...metrics.kernels.grouping import add_named, number_rows
from .spool import Spool
from .tables import SLICE, SOLD_OUT, column_names

_CODED = pa.dictionary(pa.int32(), pa.string())
_KEYS = ("series_id", "segment", "model")


@dataclass(frozen=True)
class Dimensions:
    """The columns of the rows that break results down."""

    of_origins: Sequence[str] = ()
    """Those that are the same for all forecasts of a series from one origin."""
    of_rows: Sequence[str] = ()

    @property
    def all(self) -> list[str]:
        return [*self.of_origins, *self.of_rows]


def dimensions_of(columns: Sequence[str], slices: Sequence[str]) -> Dimensions:
    """`slices` are those of the settings, which may come from the forecasts or the actuals."""
    varying = {SLICE + name for name in (*slices, SOLD_OUT)}
    labels = [name for name in columns if name.startswith(SLICE)]
    return Dimensions([name for name in labels if name not in varying], [name for name in labels if name in varying])


def with_own_ids(ids: pa.DictionaryArray) -> pa.DictionaryArray:
    """Without the ids that no row uses."""
    used = pc.dictionary_encode(ids.indices)
    return pa.DictionaryArray.from_arrays(used.indices, ids.dictionary.take(used.dictionary), safe=False)


def _codes(rows: pa.RecordBatch, texts: Sequence[str]) -> list[Codes]:
    return [rows[name].indices.to_numpy() for name in texts]


def _origins(rows: pa.RecordBatch) -> Ints:
    origins: Ints = rows["period"].to_numpy() - pc.fill_null(rows["horizon"], 0).to_numpy()
    return origins


class SeriesSums:
    """Gathers both tables from scored forecasts, whichever way those come."""

    def __init__(self, folder: Path, catalog: Catalog, dimensions: Dimensions, others: Sequence[Sum] = ()) -> None:
        self.dimensions = dimensions
        wanted = sums_of(catalog.may_rank, N, ACTUAL, MEAN, POINT_ERROR, *others)
        self._of_series = [each for each in wanted if not isinstance(each, OriginSum)]
        self._of_origins = [each for each in sums_of(catalog.values()) if isinstance(each, OriginSum)]
        self._may_pool = len(self._of_series) == len(wanted)
        """Unless a scaled error is wanted by series, or ranks the models."""
        self.by_series = Spool(folder, self._schema(["weight", *column_names(self._of_series)], dimensions.of_origins))
        schema = self._schema(column_names(self._of_origins), dimensions.all)
        self.by_origin = Spool(folder, pa.schema([*schema, ("origin", pa.int64()), ("is_pooled", pa.bool_())]))

    @staticmethod
    def _schema(numbers: Sequence[str], dimensions: Sequence[str]) -> pa.Schema:
        keys = dict.fromkeys([*_KEYS, *dimensions], _CODED) | {"pattern": pa.int64()}
        return pa.schema(keys | dict.fromkeys(numbers, pa.float64()))

    @property
    def columns(self) -> list[str]:
        """Those of the rows that are read."""
        inputs = (name for each in (*self._of_series, *self._of_origins) for name in each.columns)
        return list(dict.fromkeys([*self.keys, *inputs]))

    @property
    def keys(self) -> list[str]:
        return [*_KEYS, "pattern", "period", "horizon", "weight", *self.dimensions.all]

    def add(self, rows: pa.RecordBatch) -> None:
        """From rows whose texts are dictionaries. Several threads may add at once."""
        for name in set(self.dimensions.all).difference(rows.column_names):
            rows = rows.append_column(name, pa.repeat("", len(rows)).dictionary_encode())
        floats = (field.name for field in rows.schema if field.type == pa.float64())
        adder = Adder({name: rows[name].to_numpy(zero_copy_only=False) for name in floats})
        origins = [_origins(rows)] if "scale" in adder.columns else []
        codes = _codes(rows, [*_KEYS, *self.dimensions.of_rows])
        cell, firsts = number_rows([*origins, *codes], rows["pattern"].to_numpy())
        keys = rows.select([name for name in self.keys if name in rows.column_names])
        self.add_cells(keys.take(firsts), cell, adder)

    def add_cells(self, keys: pa.RecordBatch, cell: Ints, adder: Adder, whole_origins: range = range(0)) -> None:
        """From forecasts in cells that each have one origin and one row of `keys`.

        No other call brings forecasts of these series from the `whole_origins`.
        """
        group, firsts = number_rows(_codes(keys, _KEYS), keys["pattern"].to_numpy())
        sums = add_named(group, firsts.size, adder.add_up(self._of_series, cell, len(keys)))
        weight = keys["weight"].take(firsts) if "weight" in keys.column_names else np.ones(firsts.size)
        self._append(self.by_series, keys, firsts, sums | {"weight": weight})
        if "scale" not in adder.columns:
            return
        sums = adder.add_up([each.before_the_mean for each in self._of_origins], cell, len(keys))
        origin, is_open = _origins(keys), sums[SCALED_N.name] > 0
        if self._may_pool and whole_origins:
            own = number_rows([origin, *_codes(keys, ["series_id", "model"])], np.zeros_like(origin))[0]
            is_whole = (np.bincount(own) == 1)[own] & (origin >= whole_origins.start) & (origin < whole_origins.stop)
            self._pool(keys, sums, np.flatnonzero(is_whole & is_open))
            is_open &= ~is_whole
        rest = np.flatnonzero(is_open)
        values = {name: each[rest] for name, each in (sums | {"origin": origin}).items()}
        self._append(self.by_origin, keys, rest, values | {"is_pooled": np.zeros(rest.size, np.bool_)})

    def _pool(self, keys: pa.RecordBatch, sums: Mapping[str, Floats], cells: Ints) -> None:
        """These cells each hold all of a series' forecasts from an origin, so their means can be added up now."""
        count = sums[SCALED_N.name][cells]
        means = {each.name: each.per_forecast(sums[each.name][cells] / count) for each in self._of_origins}
        codes = [each[cells] for each in _codes(keys, ["segment", "model", *self.dimensions.all])]
        group, firsts = number_rows(codes, keys["pattern"].to_numpy()[cells])
        marks = {"origin": pa.nulls(firsts.size, pa.int64()), "is_pooled": np.ones(firsts.size, np.bool_)}
        self._append(self.by_origin, keys, cells[firsts], add_named(group, firsts.size, means) | marks)

    @staticmethod
    def _append(spool: Spool, rows: pa.RecordBatch, firsts: Ints, values: Mapping[str, object]) -> None:
        keys = {name: rows[name].take(firsts) for name in spool.schema.names if name not in values}
        keys["series_id"] = with_own_ids(keys["series_id"])
        spool.append(pa.table(keys | dict(values), spool.schema))
