"""CSV files, as Arrow batches in which every column is text."""

import csv
import gzip
import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError, listed
from ..layouts.table import plain

_SEPARATORS = ",;\t|"
HEAD_LINES = 40
_BLOCK_BYTES = 1 << 24


@dataclass(frozen=True)
class TextFile:
    path: Path
    names: tuple[str, ...]
    separator: str
    batches: Iterator[pa.RecordBatch]


def header_row(rows: Sequence[Sequence[str]], vocabulary: Collection[str]) -> tuple[tuple[int, int], int]:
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


def column_names_of(path: Path, header: Sequence[str]) -> tuple[str, ...]:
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
            head = [line.lstrip("\ufeff") for line in itertools.islice(file, HEAD_LINES)]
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
        likeness, index = header_row(rows, vocabulary)
        readings.append((likeness, separator, rows[index], line_numbers[index]))
    _, separator, header, skip = max(readings, key=lambda reading: reading[0])
    names = column_names_of(path, header)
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
