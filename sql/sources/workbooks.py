"""Excel and OpenDocument sheets, as the same text that a CSV file gives."""

import datetime
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from ..errors import InputError, listed
from ..layouts.table import plain
from .text_files import HEAD_LINES, TextFile, column_names_of, header_row


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip()


@contextmanager
def _workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except CalamineError as error:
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


def open_sheet(path: Path, sheet: str | None, usual: str, vocabulary: Collection[str]) -> TextFile | None:
    """The named sheet, or the one with the usual name, or the only one that holds a table."""
    merges = path.suffix.lower() != ".ods"
    with _workbook(path) as book:
        named = [name for name in book.sheet_names if plain(name) == plain(sheet or usual)]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in named or book.sheet_names}
    tables = [name for name, cells in sheets.items() if cells.width > 1]
    if (sheet and not named) or len(tables) > 1:
        raise InputError(f"{path.name} has the sheets {listed(sheets, 20)}. Name one with `table`.")
    if not tables:
        return None
    rows = [
        [_cell_text(cell.value if isinstance(cell, CellError) else cell) for cell in row]
        for row in sheets[tables[0]].to_python(preserve_errors=True)
    ]
    _, index = header_row(rows[:HEAD_LINES], vocabulary)
    if merges:
        _fill_merged_ids(rows, sheets[tables[0]], index)
    names = column_names_of(path, rows[index])
    columns = [pa.array(column, pa.string()) for column in zip(*rows[index + 1 :], strict=True)]
    return TextFile(path, names, ",", iter([pa.record_batch(columns, names)] if columns else []))
