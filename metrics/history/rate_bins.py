"""Bins of sales rate on a logarithmic scale, for the chart of scores against rate."""

import numpy as np

from ..kernels.compiled import Floats, Ints

_LOWEST = 0.01
_PER_DECADE = 4


def rate_bin(rate: Floats) -> Ints:
    """Bin 0 holds every rate that is too low to place, and 0 itself."""
    decades = np.log10(np.maximum(rate, _LOWEST / 2) / _LOWEST)
    return np.asarray(np.maximum(np.floor(decades * _PER_DECADE + 1e-9) + 1, 0), np.int64)


def bin_centre(index: int) -> float:
    return float(_LOWEST * 10 ** ((index - 0.5) / _PER_DECADE))
