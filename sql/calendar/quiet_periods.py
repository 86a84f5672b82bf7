"""Tells a shut shop or a late feed from chance, by the number of sales rows. Nothing later is looked at."""

import math

import numpy as np

from ...metrics.kernels.compiled import Flags, Ints

SURE_VOLUME = 14
"""With this many independent rows in a usual period, none at all is a chance of one in a million."""
_THIN_SHARE = 0.2
_CYCLES_REMEMBERED = 4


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


def thin(rows: Ints, cycle: int) -> Flags:
    """Where rows fall far short of those at the same point of the last few cycles."""
    padded = np.concatenate([np.zeros(cycle * _CYCLES_REMEMBERED, rows.dtype), rows])
    usual = np.median([padded[cycle * back :][: rows.size] for back in range(_CYCLES_REMEMBERED)], axis=0)
    found: Flags = (usual >= SURE_VOLUME) & (rows < _THIN_SHARE * usual)
    return found
