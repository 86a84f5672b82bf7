"""pandas, polars and Arrow tables, as Arrow that DuckDB takes."""

import sys
from typing import Any

import pyarrow as pa

from ..errors import InputError


def _from_pandas(frame: Any) -> pa.Table:
    flat = frame.reset_index() if any(name and name not in frame for name in frame.index.names) else frame
    flat = flat.rename(columns=str)
    periods = [name for name, kind in flat.dtypes.items() if str(kind).startswith("period")]
    return pa.Table.from_pandas(
        flat.assign(**{name: flat[name].dt.start_time for name in periods}), preserve_index=False
    )


def as_arrow(frame: Any, section: str) -> pa.Table:
    pandas = sys.modules.get("pandas")
    frame = frame.collect() if callable(getattr(frame, "collect", None)) else frame
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(f"{section} must be a path or a pandas, polars or Arrow table, not {type(frame).__name__}.")
    try:
        table = _from_pandas(frame) if pandas and isinstance(frame, pandas.DataFrame) else pa.table(frame)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The {section} table cannot be read: {error}. Give each column one type.") from None
    for index, column in enumerate(table.schema):
        if pa.types.is_float16(column.type):
            table = table.set_column(index, column.name, table[index].cast(pa.float32()))
    return table
