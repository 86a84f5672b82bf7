"""Looks into a workbook for what would be read wrongly, or would exhaust memory, before it is loaded."""

import functools
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from ...errors import InputError

MAX_CELLS = 30_000_000
"""A sheet is loaded as one rectangle, empty cells and all. This is a million rows of 30 columns."""
_CHUNK_BYTES = 1 << 22
_TAG = rb"<(?:\w+:)?"
_FILLED = re.compile(_TAG + rb'c\b[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>' + _TAG + rb"(?:v|f|is)\b")
_FORMULA = re.compile(
    _TAG + rb"f\b(?:[^>]*/>|[^>]*>[^<]*</[^>]*>)\s*(?:" + _TAG + rb"v\b[^>]*(?<!/)>(?P<value>[^<]*))?"
)
_CELL_BEFORE = re.compile(rb'.*\br="(?P<name>[A-Z]+\d+)"(?P<attributes>[^>]*)>\s*$', re.DOTALL)


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)


def _member_of(book: zipfile.ZipFile, index: ElementTree.Element, sheet: str) -> str:
    (entry,) = (entry for entry in index.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return str(PurePosixPath("/xl") / target).lstrip("/")


def _whole_rows(book: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    rest = b""
    with book.open(member) as file:
        while chunk := file.read(_CHUNK_BYTES):
            rows, end, rest = (rest + chunk).rpartition(b"row>")
            yield rows + end
            rest = rest[-_CHUNK_BYTES:]


def _uncalculated_cell(rows: bytes, never_saved: bool) -> str | None:
    """Libraries that write formulas leave no value, or a 0, and ask the spreadsheet to calculate on opening."""
    for formula in _FORMULA.finditer(rows):
        if formula["value"] in (None, b"") or (never_saved and formula["value"] == b"0"):
            cell = _CELL_BEFORE.match(rows, rows.rfind(b"<", 0, formula.start()), formula.start())
            if never_saved or not (cell and b't="str"' in cell["attributes"]):
                return cell["name"].decode() if cell else "a cell"
    return None


def check_sheet(path: Path, sheet: str) -> str | None:
    """Refuses a sheet that is too large. Returns a cell whose formula was never calculated, if there is one."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return None
    uncalculated, widest, lowest = None, (b"A", b"1"), (b"A", b"1")
    try:
        with zipfile.ZipFile(path) as book:
            index = ElementTree.fromstring(book.read("xl/workbook.xml"))
            never_saved = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in index.iterfind("{*}calcPr"))
            for rows in _whole_rows(book, _member_of(book, index, sheet)):
                if cells := _FILLED.findall(rows):
                    widest = max(widest, *dict(cells).items(), key=lambda cell: (len(cell[0]), cell[0]))
                    lowest = cells[-1]
                uncalculated = uncalculated or _uncalculated_cell(rows, never_saved)
    except (zipfile.BadZipFile, ElementTree.ParseError, KeyError, ValueError, StopIteration) as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}") from None
    if _column_number(widest[0]) * int(lowest[1]) > MAX_CELLS:
        corners = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (widest, lowest)))
        raise InputError(
            f"{path.name}: the sheet {sheet!r} reaches to {corners}, which is over the limit of {MAX_CELLS:,} cells. "
            "Delete any stray cell there, or save the table as CSV."
        )
    return uncalculated
