"""CSV files, as Arrow batches in which every column is text."""

import csv
import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import InputError, listed
from .headers import HEAD_ROWS, find_header
from .table_file import COMPRESSIONS, MAX_COLUMNS, TableFile, text_schema, tidied

_SEPARATORS = ",;\t|"
_BLOCK_BYTES = 1 << 24
LONGEST_LINE = 2 * _BLOCK_BYTES
"""Room for a forecast of a million draws."""


@dataclass(frozen=True)
class _Text:
    path: Path
    encoding: str

    def stream(self) -> pa.NativeFile:
        return pa.input_stream(self.path, compression=COMPRESSIONS.get(self.path.suffix.lower()))

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise self.not_text() from None
        except (pa.ArrowException, OSError, csv.Error) as error:
            if "UTF8" in str(error):
                raise self.not_text() from None
            raise InputError(f"{self.path.name} cannot be read: {error}") from None

    def not_text(self) -> InputError:
        return InputError(
            f"{self.path.name} is not {self.encoding} text. Save it as UTF-8, or give its encoding in the settings, "
            'as in encoding = "cp1252" or "utf-16".'
        )

    def open_quote(self, line: int) -> InputError:
        return InputError(
            f"{self.path.name}: a quote on line {line:,} is not closed, and takes in the rows after it. "
            "Close it or remove it."
        )

    def lines(self) -> Iterator[str]:
        with self.explained(), io.TextIOWrapper(self.stream(), self.encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise InputError(f"{self.path.name}: line {number:,} is over the limit of {LONGEST_LINE >> 20} MB.")
                yield line.lstrip("\ufeff")

    def head(self) -> list[str]:
        head: list[str] = []
        for line in self.lines():
            head.append(line)
            if len(head) == HEAD_ROWS or (len(head) > 1 and sum(map(len, head)) > _BLOCK_BYTES):
                break
        if any("\0" in line for line in head):
            raise self.not_text()
        return head


def _holds_lines_of(head: list[str], cell: str) -> bool:
    """Whether a title or a name has taken in a line that has as many fields as others, by any separator."""
    return any(
        (count := line.count(separator)) and sum(other.count(separator) == count for other in head) > 1
        for line in cell.splitlines()[1:]
        for separator in _SEPARATORS
    )


def open_csv(path: Path, encoding: str, vocabulary: Collection[str]) -> TableFile | None:
    """None for a file with nothing in it."""
    text = _Text(path, encoding)
    head = text.head()
    if not any(line.strip() for line in head):
        return None
    if max(map(head[0].count, _SEPARATORS)) >= MAX_COLUMNS:
        raise InputError(f"{path.name} has more columns than the limit of {MAX_COLUMNS:,}.")
    csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_LINE))
    readings = []
    for separator in _SEPARATORS:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        rows, line_numbers = zip(*((row[: MAX_COLUMNS + 1], reader.line_num) for row in reader), strict=True)
        header = find_header(rows, vocabulary)
        readings.append((header, separator, rows[: header.last_row + 1], line_numbers))
    header, separator, skipped, line_numbers = max(readings, key=lambda reading: reading[0].likeness)
    for row, ended in zip(skipped, (0, *line_numbers), strict=False):
        if any(_holds_lines_of(head, cell) for cell in row):
            raise text.open_quote(ended + 1)
    rows_below = _Rows(text, text_schema(path.name, header.cells), separator, line_numbers[header.last_row])
    return TableFile(schema=rows_below.schema, batches=rows_below.batches(), separator=separator)


@dataclass(frozen=True)
class _Rows:
    text: _Text
    schema: pa.Schema
    separator: str
    skip: int

    def holds_rows(self, cell: str) -> bool:
        """A quoted cell may run over several lines, but none of them has the fields of a whole row."""
        return any(line.count(self.separator) == len(self.schema) - 1 for line in cell.splitlines()[1:])

    def refuse_open_quote(self) -> None:
        """Reads the file again, slowly, for the line to name. Returns if there is none."""
        reader = csv.reader(self.text.lines(), delimiter=self.separator)
        ended = 0
        try:
            for row in reader:
                if reader.line_num > ended + 1 and any(map(self.holds_rows, row)):
                    break
                ended = reader.line_num
            else:
                return
        except csv.Error:
            pass  # The cell has outgrown every limit.
        raise self.text.open_quote(ended + 1)

    def batches(self) -> Iterator[pa.RecordBatch]:
        ragged = []

        def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
            if row.text.strip(f' \t\x1a"{self.separator}'):
                ragged.append(row)
                return "error"
            return "skip"

        names, encoding = self.schema.names, self.text.encoding
        reading = {"column_names": names, "skip_rows": self.skip, "encoding": encoding, "block_size": _BLOCK_BYTES}
        parsing = {"delimiter": self.separator, "newlines_in_values": True, "invalid_row_handler": on_ragged_row}
        with self.text.explained():
            try:
                for batch in pyarrow.csv.open_csv(
                    self.text.stream(),
                    pyarrow.csv.ReadOptions(**reading),
                    pyarrow.csv.ParseOptions(**parsing),
                    pyarrow.csv.ConvertOptions(column_types=self.schema),
                ):
                    if any(self.holds_rows(cell) for column in batch.columns for cell in _broken_cells(column)):
                        self.refuse_open_quote()
                    yield tidied(batch.columns, self.schema)
            except pa.ArrowInvalid as error:
                if any(words in str(error) for words in ("Empty CSV", "Could not skip")) and self._has_no_rows():
                    return
                self.refuse_open_quote()
                if not ragged:
                    raise
                raise InputError(
                    f"{self.text.path.name}: the row {listed([ragged[0].text])} has {ragged[0].actual_columns} "
                    f"fields, but the header has {len(names)}. Complete or remove it, and quote values that hold "
                    f"{self.separator!r}."
                ) from None

    def _has_no_rows(self) -> bool:
        return not any(line.strip() for number, line in enumerate(self.text.lines()) if number >= self.skip)


def _broken_cells(column: pa.Array) -> list[str]:
    """The cells with a line break. A look at the bytes spares most columns the search."""
    characters = column.buffers()[2].to_pybytes()
    if b"\n" not in characters and b"\r" not in characters:
        return []
    cells: list[str] = column.filter(pc.match_substring_regex(column, "[\r\n]")).to_pylist()
    return cells
