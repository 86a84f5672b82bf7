"""The error of the naive forecast in all of a series' history up to an origin."""

from dataclasses import dataclass

import numpy as np

from ..kernels.compiled import Codes, Flags, Floats, Ints, frozen, kernel
from .look_back import History

ABSOLUTE, SQUARED, PAIRS, FIRST_PERIOD = range(4)
TOTALS = 4


@dataclass(frozen=True)
class Carried:
    """What the actuals up to a period add to the scales, so that they need not be read again."""

    through: int
    totals: Floats
    """Series × TOTALS. FIRST_PERIOD is that of its first known sales, or infinity."""

    @classmethod
    def nothing(cls, series: int, before: int) -> "Carried":
        totals = np.zeros((series, TOTALS))
        totals[:, FIRST_PERIOD] = np.inf
        return cls(before - 1, totals)


@kernel
def _add_up(
    entries: tuple[Ints, Codes, Floats],
    absent: Floats,
    start: int,
    season: int,
    series: Ints,
    carried: Floats,
    ends: Ints,
    out: Floats,
) -> None:
    """`absent` is what no entry means in each period from `start` on. The first `season` are already carried."""
    offsets, periods, values = entries
    sales = np.empty(absent.size)
    for index in range(series.size):
        code = series[index]
        absolute, squared = carried[code, ABSOLUTE], carried[code, SQUARED]
        pairs, first = carried[code, PAIRS], carried[code, FIRST_PERIOD]
        for step in range(sales.size):
            sales[step] = absent[step]
        for place in range(offsets[code], offsets[code + 1]):
            if 0 <= periods[place] - start < sales.size:
                sales[periods[place] - start] = values[place]
                if values[place] >= 0:
                    first = min(first, periods[place])
        step = int(min(max(first - start, 0.0), sales.size)) + season
        for column in range(ends.size):
            while step <= ends[column] - start:
                change = sales[step] - sales[step - season]
                if change == change:
                    absolute += abs(change)
                    squared += change * change
                    pairs += 1
                step += 1
            found = out[index, column]
            found[ABSOLUTE], found[SQUARED], found[PAIRS], found[FIRST_PERIOD] = absolute, squared, pairs, first


def naive_totals(history: History, carried: Carried, season: int, series: Ints, ends: Ints) -> Floats:
    """Series × ends × TOTALS, for rising `ends`. A pair of periods counts where the sales of both are known."""
    start = max(carried.through + 1 - season, history.first_period)
    trading: Flags = history.trading[start - history.first_period :]
    ends = np.minimum(ends, start + trading.size - 1)
    trading = trading[: max(ends.max(initial=start) + 1 - start, 0)]
    absent = np.where(trading & history.absent_is_zero, 0, np.nan)
    entries = frozen(history.offsets), frozen(history.periods), frozen(history.values)
    out = np.empty((series.size, ends.size, TOTALS))
    _add_up(entries, absent, start, season, frozen(series), frozen(carried.totals), ends, out)
    return out


def scales_from(totals: Floats) -> tuple[Floats, Floats]:
    """The mean absolute and mean squared naive error. NaN where they are zero or there is no pair."""
    pairs = np.where(totals[..., ABSOLUTE] > 0, totals[..., PAIRS], np.nan)
    return totals[..., ABSOLUTE] / pairs, totals[..., SQUARED] / pairs
