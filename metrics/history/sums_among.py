"""Tells from their sales whether some series are sums of others. Sales are series × periods, with 0 for unknown."""

import numpy as np

from ..kernels.compiled import Flags, Floats, Ints

CLOSE = 0.01
"""A published total is often rounded, or a restatement behind its parts."""
MOST = 0.75
"""The share of periods that must agree. The others may be half loaded."""
_VALUES_RULING_OUT_CHANCE = 6
_SHARE_OF_CHANGE = 0.05
"""Smooth series can be close by chance, but they do not then also move as one."""
_ROUNDING = 1e-9


def agreeing(totals: Floats, sums: Floats) -> Flags:
    """The periods in which something sold, and the two agree."""
    change = np.abs(np.diff(totals)).sum(axis=-1, keepdims=True) / max(totals.shape[-1] - 1, 1)
    allowed = np.clip(_SHARE_OF_CHANGE * change, _ROUNDING * totals, CLOSE * totals)
    agree: Flags = (np.abs(totals - sums) <= allowed) & (totals > 0)
    return agree


def mostly(agree: Flags, among: Flags) -> bool:
    return bool(agree.any() and (agree & among).sum() >= MOST * among.sum())


def agree_beyond_chance(totals: Floats, sums: Floats) -> bool:
    """For where nothing but the sales says so."""
    agree = agreeing(totals, sums)
    return mostly(agree, totals + sums > 0) and np.unique(totals[agree]).size >= _VALUES_RULING_OUT_CHANCE


def sums_by(group: Ints, sales: Floats) -> Floats:
    groups = int(group.max(initial=-1)) + 1
    sums = np.array([np.bincount(group, column, groups) for column in sales.T], np.float64)
    return sums.reshape(sales.shape[1], groups).T


def exact_sums(sales: Floats) -> dict[int, Ints]:
    """Each series that is the sum of two or more others, with those. It takes more periods than series that sell.

    In order of size, a sum adds no direction to the series before it, which a QR decomposition shows.
    """
    size = sales.sum(axis=1)
    order = np.argsort(size, kind="stable")[np.count_nonzero(size == 0) :]
    if not 2 < order.size < sales.shape[1]:
        return {}
    columns = sales[order].T / size[order]
    is_new = np.abs(np.diag(np.linalg.qr(columns, mode="r"))) > _ROUNDING
    found = {}
    for place in np.flatnonzero(~is_new):
        smaller, total = order[:place][is_new[:place]], sales[order[place]]
        parts = smaller[np.linalg.lstsq(sales[smaller].T, total)[0] > 0.5]
        if parts.size > 1 and agree_beyond_chance(total, sales[parts].sum(axis=0)):
            found[int(order[place])] = parts
    return found
