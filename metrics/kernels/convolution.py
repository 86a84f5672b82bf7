"""Adds up distributions: tables by convolution, and draws one by one."""

import math

import numpy as np

from .compiled import Flags, Floats, Ints, kernel
from .count_math import log_mass

_NEGLIGIBLE = 1e-15
"""A probability that changes no score but the cross-entropy of that very outcome."""
_LOSES_DIGITS = 1e-290
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def tabulate_counts(mean: Floats, size: Floats, zero_prob: Floats, offsets: Ints, tables: Floats) -> None:
    """Each negative binomial as a table, whose last entry takes all that lies beyond."""
    for row in range(mean.size):
        table = tables[offsets[row] : offsets[row + 1]]
        dispersion, counted = 1 / size[row], 1 - zero_prob[row]
        odds, mass, total = mean[row] / (1 + mean[row] * dispersion), 0.0, 0.0
        for count in range(table.size):
            if mass > _LOSES_DIGITS or (mean[row] == 0 and count):
                mass *= odds * (1 + (count - 1) * dispersion) / count
            else:
                mass = math.exp(log_mass(float(count), mean[row], size[row])) if mean[row] else 1.0
            table[count] = counted * mass
            total += mass
        table[0] += zero_prob[row]
        table[-1] += counted * max(1 - total, 0.0)


@kernel
def tabulate_atoms(values: Floats, weights: Floats, lengths: Ints, offsets: Ints, tables: Floats) -> None:
    """The same for `lengths[i]` weighted values. One between two counts is shared by them, which keeps the mean."""
    atom = 0
    for row in range(lengths.size):
        table = tables[offsets[row] : offsets[row + 1]]
        for _ in range(lengths[row]):
            value = min(max(values[atom], 0.0), table.size - 1.0)
            below = int(value)
            table[below] += weights[atom] * (1 - (value - below))
            table[min(below + 1, table.size - 1)] += weights[atom] * (value - below)
            atom += 1


@kernel
def convolve(tables: Floats, starts: Ints, stops: Ints, offsets: Ints, keep: Ints, out: Floats) -> Ints:
    """Write the table of each sum to `out`, end to end, and return their offsets.

    Sum i adds the parts offsets[i] to offsets[i + 1]. Its negligible tail is cut, but not below `keep[i]`.
    """
    ends = np.zeros(offsets.size, np.int64)
    for total in range(offsets.size - 1):
        running = np.ones(1)
        for part in range(offsets[total], offsets[total + 1]):
            table = tables[starts[part] : stops[part]]
            result = np.zeros(running.size + table.size - 1)
            for count in range(table.size):
                chance, shifted = table[count], result[count:]
                if chance > 0:
                    for index in range(running.size):
                        shifted[index] += chance * running[index]
            length = result.size
            while length > keep[total] + 1 and result[length - 1] < _NEGLIGIBLE:
                length -= 1
            running = result[:length]
        ends[total + 1] = ends[total] + running.size
        for index in range(running.size):
            out[ends[total] + index] = running[index]
    return ends


@kernel
def _mixed(state: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64 (Steele et al. 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def add_draws(draws: Floats, stock: Floats, total: Ints, shuffled: Flags, salt: Ints, out: Floats) -> None:
    """Add each row of draws, capped at its stock, to its total's row.

    A shuffle is seeded by the draws and their `salt`, so the same forecasts always give the same total.
    """
    own = np.empty(draws.shape[1])
    bits = own.view(np.uint64)
    for row in range(total.size):
        for index in range(own.size):
            own[index] = min(draws[row, index], stock[row])
        if shuffled[row]:
            state = _mixed(np.uint64(salt[row]))
            for index in range(own.size):
                state = (state ^ (bits[index] >> np.uint64(32))) * _GOLDEN
            for index in range(own.size - 1, 0, -1):
                state += _GOLDEN
                other = ((_mixed(state) >> np.uint64(32)) * np.uint64(index + 1)) >> np.uint64(32)
                own[index], own[other] = own[other], own[index]
        for index in range(own.size):
            out[total[row], index] += own[index]


@kernel
def add_rows(cell: Ints, rows: Floats, totals: Floats) -> None:
    for row in range(cell.size):
        for column in range(rows.shape[1]):
            totals[np.uint64(cell[row]), column] += rows[row, column]
