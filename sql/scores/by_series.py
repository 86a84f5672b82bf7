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
from ...metrics.catalog.sums import ACTUAL, MEAN, Adder, N
from ...metrics.kernels.compiled import Ints
from ...metrics.kernels.grouping import number_groups
from .spool import Spool
from .tables import SLICE, SOLD_OUT, column_names

_CODED = pa.dictionary(pa.int32(), pa.string())
_KEYS = ("series_id", "segment", "model")
_ROOM = 1 << 62
"""Keys are packed into one integer for as long as they stay below this."""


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


def _group(rows: pa.RecordBatch, texts: Sequence[str], origin: Ints | None = None) -> tuple[Ints, Ints]:
    """Each row's group by these dictionaries, any origin and its pattern, and each group's first row."""
    keys = [*([] if origin is None else [origin]), *(rows[name].indices.to_numpy() for name in texts)]
    label, labels, pattern = np.zeros(len(rows), np.int64), 1, rows["pattern"].to_numpy()
    for codes in keys if len(rows) else ():
        least = codes.min()
        count = int(codes.max() - least) + 1
        if labels * count > _ROOM:
            label, labels = number_groups(label, pattern)[0], len(rows)
        label *= count
        label += codes - least
        labels *= count
    return number_groups(label, pattern)


class SeriesSums:
    """Gathers both tables from scored forecasts, whichever way those come."""

    def __init__(self, folder: Path, catalog: Catalog, dimensions: Dimensions, others: Sequence[Sum] = ()) -> None:
        self.dimensions = dimensions
        wanted = sums_of(catalog.may_rank, N, ACTUAL, MEAN, POINT_ERROR, *others)
        self._of_series = [each for each in wanted if not isinstance(each, OriginSum)]
        self._of_origins = [each.before_the_mean for each in sums_of(catalog.values()) if isinstance(each, OriginSum)]
        self.by_series = Spool(folder, self._schema(["weight", *column_names(self._of_series)], dimensions.of_origins))
        schema = self._schema(column_names(self._of_origins), dimensions.all)
        self.by_origin = Spool(folder, schema.append(pa.field("origin", pa.int64())))

    @staticmethod
    def _schema(numbers: Sequence[str], dimensions: Sequence[str]) -> pa.Schema:
        keys = dict.fromkeys([*_KEYS, *dimensions], _CODED) | {"pattern": pa.int64()}
        return pa.schema(keys | dict.fromkeys(numbers, pa.float64()))

    @property
    def columns(self) -> list[str]:
        """Those of the rows that are read."""
        inputs = (name for each in (*self._of_series, *self._of_origins) for name in each.columns)
        return list(dict.fromkeys([*self.keys, "weight", *inputs]))

    @property
    def keys(self) -> list[str]:
        return [*_KEYS, "pattern", "period", "horizon", *self.dimensions.all]

    def add(self, rows: pa.RecordBatch, adder: Adder | None = None) -> None:
        """From rows whose texts are dictionaries. Several threads may add at once.

        With an `adder` of the same rows, they need only their `keys`.
        """
        for name in set(self.dimensions.all).difference(rows.column_names):
            rows = rows.append_column(name, pa.repeat("", len(rows)).dictionary_encode())
        floats = (field.name for field in rows.schema if field.type == pa.float64())
        adder = adder or Adder({name: rows[name].to_numpy(zero_copy_only=False) for name in floats})
        numbers = adder.columns
        cell, firsts = _group(rows, _KEYS)
        weight = numbers["weight"][firsts] if "weight" in numbers else np.ones(firsts.size)
        sums = adder.add_up(self._of_series, cell, firsts.size)
        self._append(self.by_series, rows, firsts, sums | {"weight": pa.array(weight, from_pandas=True)})
        if "scale" in numbers:
            origin = rows["period"].to_numpy() - pc.fill_null(rows["horizon"], 0).to_numpy()
            cell, firsts = _group(rows, [*_KEYS, *self.dimensions.of_rows], origin)
            sums = adder.add_up(self._of_origins, cell, firsts.size)
            self._append(self.by_origin, rows, firsts, sums | {"origin": origin[firsts]})

    @staticmethod
    def _append(spool: Spool, rows: pa.RecordBatch, firsts: Ints, values: Mapping[str, object]) -> None:
        keys = {name: rows[name].take(firsts) for name in spool.schema.names if name not in values}
        keys["series_id"] = with_own_ids(keys["series_id"])
        spool.append(pa.table(keys | dict(values), spool.schema))
