"""Groups rows into cells, and adds up or picks within each.

Arrays are made outside the kernels, because numba takes long to compile NumPy's functions.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .compiled import Codes, Flags, Floats, Ints, flat, frozen, kernel

_NO_WIDTH = 1e-9
"""A narrower range counts as one point, whose bin takes it whole."""
_GOLDEN = 0x2545F4914F6CDD1D
"""An odd multiplier with well-mixed bits, which scatters the labels that clash in the hash table."""
_SMALL_TABLE = 1 << 15
"""Most groupings fit a table that stays in the nearest cache."""
_ROOM = 1 << 62
"""Keys are packed into one integer for as long as they stay below this."""


@kernel
def _add_four(cell: Ints, a: Floats, b: Floats, c: Floats, d: Floats, totals: Floats) -> None:
    """Neighbouring rows share cells, and each addition waits for the last. Four columns at once fill those waits."""
    for row in range(cell.size):
        own = np.uint64(cell[row])
        totals[own, 0] += a[row]
        totals[own, 1] += b[row]
        totals[own, 2] += c[row]
        totals[own, 3] += d[row]


def add_columns(cell: Ints, cells: int, columns: Sequence[ArrayLike]) -> list[Floats]:
    found: list[Floats] = []
    for first in range(0, len(columns), 4):
        totals = np.zeros((cells, 4))
        a, b, c, d = (flat(columns[min(first + each, len(columns) - 1)]) for each in range(4))
        _add_four(frozen(cell), a, b, c, d, totals)
        found += [*totals.T.copy()]
    return found[: len(columns)]


def add_named(cell: Ints, cells: int, columns: Mapping[str, Floats]) -> dict[str, Floats]:
    return dict(zip(columns, add_columns(cell, cells, [*columns.values()]), strict=True))


def add_by_cell(cell: Ints, cells: int, values: ArrayLike) -> Floats:
    """As `np.bincount`, but without the GIL. A NaN in one row makes its cell NaN."""
    return add_columns(cell, cells, [flat(values)])[0]


@kernel
def _widen(cell: Ints, values: Ints, low: Ints, high: Ints) -> None:
    for row in range(cell.size):
        low[cell[row]], high[cell[row]] = min(low[cell[row]], values[row]), max(high[cell[row]], values[row])


def range_by_cell(cell: Ints, cells: int, values: Ints) -> tuple[Ints, Ints]:
    """The lowest and highest value. In an empty cell, the first is above the second."""
    low, high = np.full(cells, np.iinfo(np.int64).max), np.full(cells, np.iinfo(np.int64).min)
    _widen(cell, values, low, high)
    return low, high


@kernel
def _spread(cell: Ints, ranges: Floats, histograms: Floats) -> None:
    count = histograms.shape[1]
    for row in range(cell.size):
        bins = histograms[cell[row]]
        low, high = ranges[0, row] * count, ranges[1, row] * count
        if high - low < _NO_WIDTH:
            bins[min(int(low), count - 1)] += 1
            continue
        density = 1 / (high - low)
        for index in range(count):
            bins[index] += density * max(min(high, index + 1.0) - max(low, index + 0.0), 0.0)


def spread_by_cell(cell: Ints, cells: int, ranges: Floats, bins: int) -> Floats:
    """A histogram from 0 to 1 for each cell, in which a row is spread evenly from `ranges[0]` to `ranges[1]`."""
    histograms = np.zeros((cells, bins))
    _spread(frozen(cell), frozen(ranges), histograms)
    return histograms


@kernel
def _number(labels: Ints, patterns: Ints, table: Codes, numbers: Ints, firsts: Ints) -> int:
    """Returns the number of groups, or −1 once they would crowd the hash table."""
    mask, count = table.size - 1, 0
    for row in range(labels.size):
        label, pattern = labels[row], patterns[row]
        # Neighbouring labels get neighbouring places, which the cache likes. Only a clash jumps away.
        place = (label + pattern) & mask
        while table[place] and (
            labels[firsts[table[place] - 1]] != label or patterns[firsts[table[place] - 1]] != pattern
        ):
            place = (place + (((label * _GOLDEN + pattern) * _GOLDEN) >> 32 | 1)) & mask
        if not table[place]:
            if 2 * count > mask:
                return -1
            firsts[count] = row
            count += 1
            table[place] = count
        numbers[row] = table[place] - 1
    return count


def number_groups(labels: Ints, patterns: Ints) -> tuple[Ints, Ints]:
    """Number the distinct pairs in order of appearance. Returns each row's number and each first row."""
    numbers, firsts = np.empty((2, labels.size), np.int64)
    given = frozen(np.ascontiguousarray(labels, np.int64)), frozen(np.ascontiguousarray(patterns))
    count = _number(*given, np.zeros(_SMALL_TABLE, np.int32), numbers, firsts)
    if count < 0:
        count = _number(*given, np.zeros(2 << labels.size.bit_length(), np.int32), numbers, firsts)
    return numbers, firsts[:count].copy()


def number_rows(keys: Sequence[NDArray[np.integer]], patterns: Ints) -> tuple[Ints, Ints]:
    """As `number_groups`, for any number of keys with small ranges."""
    label, labels = np.zeros(patterns.size, np.int64), 1
    for codes in keys if patterns.size else ():
        least = codes.min()
        count = int(codes.max() - least) + 1
        if labels * count > _ROOM:
            label, labels = number_groups(label, patterns)[0], patterns.size
        if count > 1:
            label *= count
            label += codes - least
            labels *= count
    return number_groups(label, patterns)


@kernel
def _keep_largest(cell: Ints, values: Floats, among: Flags, rows: Ints, kept: Floats) -> None:
    for row in range(cell.size):
        own, place = cell[row], rows.shape[1] - 1
        if values[row] > kept[own, place] and among[row]:
            while place > 0 and values[row] > kept[own, place - 1]:
                rows[own, place], kept[own, place] = rows[own, place - 1], kept[own, place - 1]
                place -= 1
            rows[own, place], kept[own, place] = row, values[row]


def largest_in_cells(cell: Ints, cells: int, values: Floats, among: Flags, count: int) -> Ints:
    """The rows with the `count` largest values in each cell. The earlier row wins a tie."""
    rows = np.full((cells, count), -1)
    _keep_largest(frozen(cell), frozen(values), frozen(among), rows, np.full((cells, count), -np.inf))
    found: Ints = rows[rows >= 0]
    return found


@kernel
def _link(groups: Ints, runs: Ints, last: Codes, found: Ints) -> None:
    for row in range(groups.size):
        before = last[groups[row]]
        found[row] = before if before >= 0 and runs[before] == runs[row] else -1
        last[groups[row]] = row


def previous_in_group(groups: Ints, runs: Ints) -> Ints:
    """For each row, the last one before it with the same group and run, or −1. Each run's rows lie together."""
    found = np.empty(groups.size, np.int64)
    _link(groups, runs, np.full(groups.max() + 1, -1, np.int32), found)
    return found
