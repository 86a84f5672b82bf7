"""Turns a sheet's cells into rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..session import Session, as_input_errors
from .table import UserTable

HEADER, CELL, IS_TOTAL = "__header", "__cell", "__is_total"
_SMALL_BATCH = 2048
"""DuckDB works on so many rows at a time, and gains nothing from batches that are smaller."""


def stacked(session: Session, table: UserTable, headers: dict[str, str]) -> UserTable:
    """A row for each cell of these columns, with the cell, what its header stands for, and the other columns."""
    kept = [name for name in table.types if name not in headers]
    with as_input_errors(table.label):
        if table.cells is None:
            kinds = {table.types[name] for name in headers}
            as_text = len(kinds) > 1 and "VARCHAR" in kinds
            relation = session.define(
                "layouts/unpivot", relation=table.relation, kept=kept, headers=headers, as_text=as_text
            )
        else:
            relation = session.register(_stacked_cells(table.cells, kept, headers))
        return replace(table, relation=relation, types=session.types(relation), cells=None)


def _stacked_cells(cells: pa.Table, kept: list[str], headers: dict[str, str]) -> pa.Table:
    kinds = {cells.schema.field(name).type for name in headers} - {pa.null()}
    are_numbers = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    kind = kinds.pop() if len(kinds) == 1 else pa.float64() if are_numbers else pa.string()
    others, columns = cells.select(kept), [cells[name].cast(kind, safe=False) for name in headers]
    if len(cells) < _SMALL_BATCH:
        header, row = np.divmod(np.arange(len(cells) * len(headers)), max(len(cells), 1))
        values = pa.chunked_array([chunk for column in columns for chunk in column.chunks], kind).combine_chunks()
        rows = others.take(row).append_column(HEADER, pa.array(headers.values()).take(header))
        return rows.append_column(CELL, values)
    # Each column becomes a batch that shares the other columns' memory.
    zeros = pa.array(np.zeros(len(cells), np.int32))
    return pa.concat_tables(
        others.append_column(HEADER, pa.DictionaryArray.from_arrays(zeros, [header])).append_column(CELL, column)
        for header, column in zip(headers.values(), columns, strict=True)
    )
