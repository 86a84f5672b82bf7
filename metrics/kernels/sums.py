"""Scores reduced to sums that add up across batches, dates and machines."""

import numpy as np

from ..forms.forecast import CDF_AT, CDF_BELOW, CROSS_ENTROPY, MEAN, MEDIAN, RPS
from .compiled import Flags, Floats, Ints, frozen, kernel

PIT_BINS = 20
PIT_SUMS = tuple(f"pit_{index}" for index in range(PIT_BINS))
SCORE_SUMS = (
    "n",
    "actual",
    "whole_actuals",
    "mean",
    "absolute_error",
    "rps",
    "cross_entropy",
    "impossible",
    "zero_medians",
)


@kernel
def _add_scores(cell: Ints, actuals: Floats, scores: Floats, out: Floats) -> None:
    for row in range(cell.size):
        sums, actual, cross_entropy = out[cell[row]], actuals[row], scores[CROSS_ENTROPY, row]
        whole, impossible = actual == np.floor(actual), cross_entropy == np.inf
        sums[0] += 1
        sums[1] += actual
        sums[2] += whole
        sums[3] += scores[MEAN, row]
        sums[4] += abs(scores[MEDIAN, row] - actual)
        sums[5] += scores[RPS, row]
        sums[6] += cross_entropy if whole else 0.0
        sums[7] += impossible
        sums[8] += scores[MEDIAN, row] == 0


def score_sums(cell: Ints, cells: int, actual: Floats, scores: Floats) -> dict[str, Floats]:
    """Add up a matrix of `Scores` fields × rows by cell. A score that one row lacks is NaN for its cell."""
    out = np.zeros((cells, len(SCORE_SUMS)))
    _add_scores(frozen(cell), frozen(actual), frozen(scores), out)
    return dict(zip(SCORE_SUMS, out.T, strict=True))


@kernel
def _add_pit(cell: Ints, scores: Floats, out: Floats) -> None:
    for row in range(cell.size):
        bins = out[cell[row]]
        low, high = scores[CDF_BELOW, row] * PIT_BINS, scores[CDF_AT, row] * PIT_BINS
        if high - low < 1e-9:
            bins[min(int(low), PIT_BINS - 1)] += 1
            continue
        density = 1 / (high - low)
        for index in range(bins.size):
            bins[index] += density * max(min(high, index + 1.0) - max(low, index + 0.0), 0.0)


def pit_sums(cell: Ints, cells: int, scores: Floats) -> dict[str, Floats]:
    """The non-randomised PIT histogram (Czado et al. 2009): a row spreads over F(y − 1) to F(y)."""
    out = np.zeros((cells, PIT_BINS))
    _add_pit(frozen(cell), frozen(scores), out)
    return dict(zip(PIT_SUMS, out.T, strict=True))


@kernel
def number_groups(labels: Ints, patterns: Ints) -> tuple[Ints, Ints]:
    """Number the distinct pairs in order of appearance. Returns each row's number and each first row."""
    numbers, firsts = np.empty(labels.size, np.int64), np.empty(labels.size, np.int64)
    mask = 1023
    while mask < 2 * labels.size:
        mask = 2 * mask + 1
    table, count = np.zeros(mask + 1, np.int32), 0
    for row in range(labels.size):
        label, pattern = labels[row], patterns[row]
        place = (((label ^ pattern) * 0x2545F4914F6CDD1D) >> 32) & mask
        while table[place] and (
            labels[firsts[table[place] - 1]] != label or patterns[firsts[table[place] - 1]] != pattern
        ):
            place = (place + 1) & mask
        if not table[place]:
            firsts[count] = row
            count += 1
            table[place] = count
        numbers[row] = table[place] - 1
    return numbers, firsts[:count].copy()


@kernel
def largest_in_cells(cell: Ints, cells: int, values: Floats, among: Flags, count: int) -> Ints:
    """The rows with the `count` largest values in each cell. The earlier row wins a tie."""
    rows, kept = np.full((cells, count), -1), np.full((cells, count), -np.inf)
    for row in range(cell.size):
        own, place = cell[row], count - 1
        if values[row] > kept[own, place] and among[row]:
            while place > 0 and values[row] > kept[own, place - 1]:
                rows[own, place], kept[own, place] = rows[own, place - 1], kept[own, place - 1]
                place -= 1
            rows[own, place], kept[own, place] = row, values[row]
    found = rows.ravel()
    return found[found >= 0]
