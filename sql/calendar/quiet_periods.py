"""Tells a shut shop or a late feed from chance, by the number of sales rows."""

import math
from collections import deque
from statistics import fmean, median

import numpy as np

from ...metrics.history.chance import SURE_VOLUME
from ...metrics.kernels.compiled import Flags, Floats, Ints

CYCLES_REMEMBERED = 13
"""The usual is the median of this many weeks, or longer periods. A shortfall that lasts as long becomes the usual."""
_RUN = 7
"""Small shortfalls count together, over up to this many steps in a row."""
_FIRST_SPREAD = 0.2
"""How much the rows are taken to vary, as a share of the usual, until a run of steps has shown it."""


def _steadiness(filled: int, rows: float, squares: float) -> float:
    """−ln P(no row) for each row expected: 1 if rows are Poisson, more if the same few series always sell."""
    spread = max(squares / rows - rows / filled, 1 / filled) if filled else 1
    return math.log(spread) / (spread - 1) if spread < 1 else 1


def shut(rows: Ints, window: int) -> Flags:
    """Empty periods where the open periods before them rule out chance."""
    found = np.zeros(rows.size, np.bool_)
    totals = [np.concatenate([[0], np.cumsum(values)]) for values in (rows > 0, rows, rows * rows)]
    closed: list[int] = []
    oldest = 0
    for period in np.flatnonzero(rows == 0).tolist():
        start = max(period - window, 0)
        while oldest < len(closed) and closed[oldest] < start:
            oldest += 1
        open_periods = period - start - (len(closed) - oldest)
        filled, volume, squares = (int(total[period] - total[start]) for total in totals)
        if volume * _steadiness(filled, volume, squares) >= SURE_VOLUME * open_periods:
            found[period] = True
            closed.append(period)
    return found


def not_in_yet(sold: Ints, window: int) -> int:
    """Where a last run of periods without any sale begins, if it is beyond chance. A join to a calendar leaves one."""
    end = len(np.trim_zeros(sold, "b"))
    return end if 0 < end < sold.size and shut(sold[max(end - window, 0) : end + 1], window)[-1] else sold.size


def _steadied(rows: float) -> float:
    """On this scale, Poisson counts have a variance of 1 (Anscombe 1948)."""
    return 2 * math.sqrt(rows + 3 / 8)


def _variance(squares: deque[float], usual: float) -> float:
    """Of the steadied rows. It is never below that of one row more or less."""
    assumed = 1 + (usual * _FIRST_SPREAD**2 if len(squares) < _RUN else 0)
    return max(fmean([assumed, *squares]), 1 / max(usual, 1))


def missing_rows(rows: Ints, cycle: int) -> Floats:
    """How far each step's rows fall short of the usual at that point of the cycle, where that is beyond chance."""
    missing, counts = np.zeros(rows.size), rows.tolist()
    if rows.max() <= 1:
        return missing
    memories: list[deque[int]] = [deque(maxlen=CYCLES_REMEMBERED) for _ in range(cycle)]
    short: list[list[int]] = [[] for _ in range(cycle)]
    squares: deque[float] = deque(maxlen=CYCLES_REMEMBERED * _RUN)
    run: deque[tuple[int, float, float]] = deque(maxlen=_RUN)
    sure = math.sqrt(SURE_VOLUME)
    for step, count in enumerate(counts):
        memory, spell = memories[step % cycle], short[step % cycle]
        usual = median(memory or counts[: step or 1])
        gap = _steadied(usual) - _steadied(count)
        deviations = gap / math.sqrt(_variance(squares, usual)) if gap > 0 else 0
        if gap > 0:
            run.append((step, usual - count, min(deviations, sure)))
        else:
            run.clear()
        if deviations >= sure:
            missing[step] = usual - count
        if len(run) > 1 and sum(each[2] for each in run) >= sure * math.sqrt(len(run)):
            for earlier, shortfall, size in run:
                missing[earlier] = shortfall * (size >= 1)
        if missing[step] and memory:
            spell.append(count)
            if len(spell) == CYCLES_REMEMBERED:
                memory.extend(spell)
                spell.clear()
        else:
            if memory and usual:
                squares.append(gap**2)
            memory.append(count)
            spell.clear()
    return missing
