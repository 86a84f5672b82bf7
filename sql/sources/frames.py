"""pandas, polars and Arrow tables in memory."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..errors import InputError
from .arrow_rows import MOST_STORED_COLUMNS
from .narrowing import filtered, named
from .pandas_columns import PandasColumns, joined
from .protocol import Opened, SourceRequest


def _is_worth_keeping(index: Any) -> bool:
    """A plain unnamed index only numbers the rows."""
    return index.nlevels > 1 or index.name is not None or str(index.dtype).startswith(("datetime", "period"))


def _from_pandas(frame: Any) -> pa.Table:
    flat = frame.set_axis(list(map(joined if frame.columns.nlevels > 1 else str, frame.columns)), axis="columns")
    names = [f"__unnamed_{level}" if name is None else str(name) for level, name in enumerate(flat.index.names)]
    if _is_worth_keeping(flat.index) and (new := [name for name in names if name not in flat]):
        flat = flat.set_axis(flat.index.set_names(names)).reset_index(new)
    unpacked = {}
    for name, kind in flat.dtypes.items():
        if str(kind).startswith("Sparse"):
            unpacked[name] = flat[name].sparse.to_dense()
        elif kind == "category" and str(kind.categories.dtype).startswith("period"):
            unpacked[name] = flat[name].astype(kind.categories.dtype)
    return pa.Table.from_pandas(flat.assign(**unpacked), preserve_index=False)


@dataclass(frozen=True)
class TableInMemory:
    given: Any

    def table_names(self, request: SourceRequest) -> None:
        return None

    def open(self, request: SourceRequest) -> Iterator[Opened]:
        label = f"The {request.section} table"
        try:
            table = self._as_arrow(request)
            columns = PandasColumns(table.schema)
            table = pa.Table.from_batches(map(columns.converted, table.to_batches()), columns.schema)
        except InputError:
            raise
        except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
            raise InputError(f"{label} cannot be read: {error}. Give each column one name and one type.") from None
        if not table.num_columns:
            raise InputError(f"{label} has no columns.")
        opened = Opened(
            relation=request.session.register(table),
            label=label,
            # UTC is how times are stored, and says nothing about the business.
            zones={f.name: f.type.tz for f in table.schema if getattr(f.type, "tz", None) not in (None, "UTC")},
            cells=table if table.num_columns > MOST_STORED_COLUMNS else None,
        )
        yield filtered(request, named(request.session, opened, "model"))

    def _as_arrow(self, request: SourceRequest) -> pa.Table:
        frame = self.given.collect() if callable(getattr(self.given, "collect", None)) else self.given
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(frame, pandas.DataFrame | pandas.Series):
            return _from_pandas(pandas.DataFrame(frame))
        if not hasattr(frame, "__arrow_c_stream__"):
            raise InputError(
                f"{request.section} must be a path or a pandas, polars or Arrow table, not {type(frame).__name__}."
            )
        return pa.table(frame)
