"""Finds the header among the first rows of a text file or a sheet."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..names import plain
from ..pandas_columns import joined

HEAD_ROWS = 40
"""How far down a header is looked for, below titles and remarks."""
_TELLING_NAMES = 2
"""One known word may be a title's; two make a header."""
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Header:
    cells: Sequence[str]
    last_row: int
    likeness: tuple[int, int]
    """The known names and the filled cells, by which the readings of a file are compared."""
    is_stacked: bool = False


def _filled(row: Sequence[str]) -> list[bool]:
    return [bool(cell.strip()) for cell in row]


def _stacked(rows: Rows) -> Header | None:
    """As pandas writes names of several levels: a row for each beside an empty corner, then the index's names."""
    shape = _filled(rows[0])
    corner = shape.count(False)
    if not 0 < corner < len(shape) or any(shape[:corner]):
        return None
    stack = list(itertools.takewhile(lambda row: _filled(row) == shape, rows))
    if len(stack) == 1:
        return None
    below = rows[len(stack)] if len(stack) < len(rows) else []
    names_index = len(below) == len(shape) and any(_filled(below[:corner])) and not any(_filled(below[corner:]))
    if not names_index and len(set(rows[0][corner:])) == len(shape) - corner:
        return None
    columns = [joined(levels) for levels in zip(*(row[corner:] for row in stack), strict=True)]
    return Header(
        cells=[*(below if names_index else rows[0])[:corner], *columns],
        last_row=len(stack) - 1 + names_index,
        likeness=(_TELLING_NAMES, len(shape)),
        is_stacked=True,
    )


def find_header(rows: Rows, vocabulary: Collection[str]) -> Header:
    """The likeliest row. Titles may stand above it."""
    if stacked := _stacked(rows):
        return stacked
    filled = [sum(_filled(row)) for row in rows]
    known = [len(set(map(plain, row)).intersection(vocabulary)) for row in rows]
    most = max(filled)
    # A corner cell may be left empty, as above pandas' index.
    spans = [count + (count > 0 and not row[0].strip()) for count, row in zip(filled, rows, strict=True)]
    full = [index for index, span in enumerate(spans) if 2 * span > most]
    if not full:
        return Header(cells=rows[0], last_row=0, likeness=(0, 0))
    best = max(full, key=lambda index: known[index])
    if known[best] < _TELLING_NAMES:
        best = next(index for index in full if spans[index] >= most)
    return Header(cells=rows[best], last_row=best, likeness=(max(known[best], 1), min(spans[best], len(rows[best]))))
