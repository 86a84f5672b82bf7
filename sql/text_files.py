"""CSV files and Excel sheets, as Arrow batches in which every column is text."""

import csv
import datetime
import gzip
import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .errors import InputError, listed
from .tables import plain

_SEPARATORS = ",;\t|"
_HEAD_LINES = 40
_BLOCK_BYTES = 1 << 24


@dataclass(frozen=True)
class TextFile:
    path: Path
    names: tuple[str, ...]
    separator: str
    batches: Iterator[pa.RecordBatch]


def _header_row(rows: Sequence[Sequence[str]], vocabulary: Collection[str]) -> tuple[tuple[int, int], int]:
    """How much the likeliest row looks like a header, and its index. Titles may stand above it."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    known = [len({plain(cell) for cell in row} & {*vocabulary}) for row in rows]
    most = max(filled, default=0)
    full = [index for index, count in enumerate(filled) if 2 * count > most]
    if not full:
        return (0, 0), 0
    best = max(full, key=lambda index: known[index])
    if known[best] < 2:
        # No telling names: the first row as full as any, bar a corner cell left empty.
        best = next(index for index in full if filled[index] + (not rows[index][0].strip()) >= most)
    return (max(known[best], 1), filled[best]), best


def _column_names(path: Path, header: Sequence[str]) -> tuple[str, ...]:
    names = [" ".join(cell.split()) or f"__unnamed_{index}" for index, cell in enumerate(header)]
    folded = [name.casefold() for name in names]
    if repeated := sorted({name for name in names if folded.count(name.casefold()) > 1}):
        raise InputError(f"{path.name}: the column {listed(repeated)} occurs more than once. Rename or drop one.")
    return tuple(names)


def _not_text(path: Path, encoding: str) -> InputError:
    return InputError(
        f"{path.name} is not {encoding} text. Save it as UTF-8, or give its encoding in the settings, "
        'as in encoding = "cp1252" or "utf-16".'
    )


def open_csv(path: Path, encoding: str, vocabulary: Collection[str]) -> TextFile | None:
    """None for a file with nothing in it."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding) as file:
            head = [line.lstrip("\ufeff") for line in itertools.islice(file, _HEAD_LINES)]
    except UnicodeError:
        raise _not_text(path, encoding) from None
    except (gzip.BadGzipFile, EOFError) as error:
        raise InputError(f"{path.name} cannot be unpacked: {error}") from None
    if any("\0" in line for line in head):
        raise _not_text(path, encoding)
    if not "".join(head).strip():
        return None

    csv.field_size_limit(_BLOCK_BYTES * 4)
    readings = []
    for separator in _SEPARATORS:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        rows, line_numbers = zip(*((row, reader.line_num) for row in reader), strict=True)
        likeness, index = _header_row(rows, vocabulary)
        readings.append((likeness, separator, rows[index], line_numbers[index]))
    _, separator, header, skip = max(readings, key=lambda reading: reading[0])
    names = _column_names(path, header)
    return TextFile(path, names, separator, _csv_batches(path, encoding, names, separator, skip))


def _csv_batches(
    path: Path, encoding: str, names: tuple[str, ...], separator: str, skip: int
) -> Iterator[pa.RecordBatch]:
    ragged = []

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f' \t\x1a"{separator}'):
            ragged.append(row)
            return "error"
        return "skip"

    try:
        reader = pyarrow.csv.open_csv(
            pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip, encoding=encoding, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged_row),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        for batch in reader:
            yield pa.record_batch([pc.utf8_trim_whitespace(column) for column in batch.columns], names)
    except UnicodeError:
        raise _not_text(path, encoding) from None
    except (pa.ArrowInvalid, OSError) as error:
        if ragged:
            raise InputError(
                f"{path.name}: the row {listed([ragged[0].text])} has {ragged[0].actual_columns} fields, but the "
                f"header has {len(names)}. Complete or remove it, and quote values that hold {separator!r}."
            ) from None
        if "UTF8" in str(error):
            raise _not_text(path, encoding) from None
        if not any(words in str(error) for words in ("Empty CSV", "Could not skip")):
            raise InputError(f"{path.name} cannot be read: {error}") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip()


def open_sheet(path: Path, sheet: str | None, usual: str, vocabulary: Collection[str]) -> TextFile | None:
    """The named sheet, or the one with the usual name, or the only one that holds a table."""
    import python_calamine

    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            named = [name for name in book.sheet_names if plain(name) == plain(sheet or usual)]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in named or book.sheet_names}
    except python_calamine.CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}") from None
    tables = [name for name, cells in sheets.items() if cells.width > 1]
    if (sheet and not named) or len(tables) > 1:
        raise InputError(f"{path.name} has the sheets {listed(sheets, 20)}. Name one with `table`.")
    if not tables:
        return None
    rows = [
        [_cell_text(cell.value if isinstance(cell, python_calamine.CellError) else cell) for cell in row]
        for row in sheets[tables[0]].to_python(preserve_errors=True)
    ]
    _, index = _header_row(rows[:_HEAD_LINES], vocabulary)
    names = _column_names(path, rows[index])
    columns = [pa.array(column, pa.string()) for column in zip(*rows[index + 1 :], strict=True)]
    return TextFile(path, names, ",", iter([pa.record_batch(columns, names)] if columns else []))
