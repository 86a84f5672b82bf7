"""Excel and OpenDocument sheets, as the same text that a CSV file gives."""

import datetime
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from ...errors import InputError, listed
from ..names import plain
from .headers import HEAD_ROWS, find_header
from .table_file import TableFile, text_schema, tidied
from .workbook_checks import check_sheet


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip()


@contextmanager
def _workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except (CalamineError, OSError) as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}") from None


def sheet_names(path: Path) -> list[str]:
    with _workbook(path) as book:
        return book.sheet_names


def _fill_merged_ids(rows: list[list[str]], sheet: CalamineSheet, header: int) -> None:
    """In the leading columns, an id that is merged down over several rows belongs to each."""
    top, left = sheet.start or (0, 0)
    reached = 0
    spans = [(a[1] - left, a[0] - top, b[0] - top) for a, b in sheet.merged_cell_ranges if a[1] == b[1]]
    for column, first, last in sorted(spans):
        if header < first < len(rows) and 0 <= column <= reached:
            reached = column + 1
            for row in rows[first + 1 : last + 1]:
                row[column] = rows[first][column]


def _fill_merged_names(rows: list[list[str]], sheet: CalamineSheet) -> None:
    """Beside an empty corner, a name that is merged across several columns belongs to each, as pandas writes it."""
    top, left = sheet.start or (0, 0)
    for (row, first), (last_row, last) in sheet.merged_cell_ranges:
        if row == last_row and 0 <= row - top < len(rows) and first > left and not rows[row - top][0]:
            cells = rows[row - top]
            for column in range(first - left + 1, min(last - left + 1, len(cells))):
                cells[column] = cells[first - left]


def open_sheet(path: Path, sheet: str | None, usual: str, vocabulary: Collection[str]) -> TableFile | None:
    """The named sheet, or the one with the usual name, or the only one that holds a table."""
    merges = path.suffix.lower() != ".ods"
    with _workbook(path) as book:
        named = [name for name in book.sheet_names if plain(name) == plain(sheet or usual)]
        uncalculated = {name: check_sheet(path, name) for name in named or book.sheet_names}
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in uncalculated}
    tables = [name for name, cells in sheets.items() if cells.width > 1]
    if (sheet and not named) or len(tables) > 1:
        raise InputError(f"{path.name} has the sheets {listed(sheets, 20)}. Name one with `table`.")
    if not tables:
        return None
    if cell := uncalculated[tables[0]]:
        raise InputError(
            f"{path.name}: the formula in {cell} of the sheet {tables[0]!r} was never calculated. "
            "Open the workbook in a spreadsheet program and save it."
        )
    cells = sheets[tables[0]]
    rows = [
        [_cell_text(cell.value if isinstance(cell, CellError) else cell) for cell in row]
        for row in cells.to_python(preserve_errors=True)
    ]
    header = find_header(rows[:HEAD_ROWS], vocabulary)
    if merges:
        head = [row.copy() for row in rows[:HEAD_ROWS]]
        _fill_merged_names(head, cells)
        header = stacked if (stacked := find_header(head, vocabulary)).is_stacked else header
        _fill_merged_ids(rows, cells, header.last_row)
    schema = text_schema(path.name, header.cells)
    columns = [pa.array(column, pa.string()) for column in zip(*rows[header.last_row + 1 :], strict=True)]
    batches = iter([tidied(columns, schema)] if columns else [])
    return TableFile(schema=schema, batches=batches, separator=",")
