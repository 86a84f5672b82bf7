"""The history of totals, from that of their parts."""

from dataclasses import dataclass

import numpy as np

from ..kernels.compiled import Codes, Flags, Floats, Ints, frozen, kernel
from .look_back import History


@dataclass(frozen=True, kw_only=True)
class Runs:
    """The periods that each period of a total adds up, counted from the history's first."""

    first: Ints
    last: Ints
    closed: Flags
    """For each period of the history, whether there was no trading."""


@kernel
def _add_members(
    offsets: Ints, periods: Codes, values: Floats, idle: Flags, members: Ints, origin: int, tally: Floats
) -> None:
    """By period: the sales, and the entries that are known, unknown, and had nothing to sell."""
    for code in members:
        for entry in range(offsets[code], offsets[code + 1]):
            period = np.uint64(periods[entry] - origin)
            if values[entry] >= 0:
                tally[period, 0] += values[entry]
                tally[period, 1] += 1
            else:
                tally[period, 2] += 1
                tally[period, 3] += idle[entry]


@kernel
def _sum_runs(
    offsets: Ints,
    periods: Codes,
    values: Floats,
    idle: Flags,
    origin: int,
    trading: Flags,
    closed: Flags,
    absent_is_zero: bool,
    members: Ints,
    bounds: Ints,
    runs: Ints,
    earlier: Ints,
    out: Floats,
) -> None:
    tally, running = np.empty((trading.size, 4)), np.zeros((trading.size + 1, 3))
    for total in range(bounds.size - 1):
        own = members[bounds[total] : bounds[total + 1]]
        tally[:] = 0
        _add_members(offsets, periods, values, idle, own, origin, tally)
        for period in range(trading.size):
            known = trading[period] and (own.size - tally[period, 2] if absent_is_zero else tally[period, 1]) > 0
            running[period + 1, 0] = running[period, 0] + tally[period, 0]
            running[period + 1, 1] = running[period, 1] + known
            running[period + 1, 2] = running[period, 2] + (not (known or closed[period] or tally[period, 3] > 0))
        for run in range(runs.shape[1]):
            start, stop = runs[0, run] - earlier[total], runs[1, run] + 1
            whole = 0 <= start <= stop <= trading.size and running[stop, 2] == running[start, 2]
            if not (whole and running[stop, 1] > running[start, 1]):
                out[total, run] = np.nan
            else:
                out[total, run] = tally[start, 0] if stop - start == 1 else running[stop, 0] - running[start, 0]


def summed_history(history: History, idle: Flags, members: Ints, bounds: Ints, runs: Runs, earlier: Ints) -> Floats:
    """Totals × runs. Total i adds the series members[bounds[i]:bounds[i + 1]], and starts `earlier[i]` before a run.

    `idle` flags the entries with nothing to sell, which add nothing. A run with an unknown period is NaN.
    """
    out = np.empty((bounds.size - 1, runs.first.size))
    _sum_runs(
        frozen(history.offsets),
        frozen(history.periods),
        frozen(history.values),
        frozen(idle),
        history.first_period,
        frozen(history.trading),
        frozen(runs.closed),
        history.absent_is_zero,
        frozen(members),
        frozen(bounds),
        np.stack([runs.first, runs.last]),
        frozen(earlier),
        out,
    )
    return out
