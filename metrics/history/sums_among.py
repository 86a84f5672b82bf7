"""Tells from their sales whether some series are sums of others. Sales are series × periods, with 0 for unknown."""

from collections.abc import Iterator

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


def _adds_direction(sales: Floats) -> Flags:
    """Whether each series is no mix of those before it."""
    is_new: Flags = np.abs(np.diag(np.linalg.qr(sales.T / sales.sum(axis=1), mode="r"))) > _ROUNDING
    return is_new


def exact_sums(sales: Floats) -> dict[int, Ints]:
    """Each series that is the sum of two or more others, with those. It takes more periods than series that sell.

    In order of size, a sum adds no direction to the series before it, which a QR decomposition shows.
    """
    size = sales.sum(axis=1)
    if not 2 < np.count_nonzero(size) < sales.shape[1]:
        return {}
    order = np.argsort(size, kind="stable")[np.count_nonzero(size == 0) :]
    is_new = _adds_direction(sales[order])
    found = {}
    for place in np.flatnonzero(~is_new):
        smaller, total = order[:place][is_new[:place]], sales[order[place]]
        parts = smaller[np.linalg.lstsq(sales[smaller].T, total)[0] > 0.5]
        if parts.size > 1 and agree_beyond_chance(total, sales[parts].sum(axis=0)):
            found[int(order[place])] = parts
    return found


def covering_level(sales: Floats) -> Ints:
    """The few series that hold every sale once, where all the series together hold it several times. Or none.

    It works with few periods, but does not tell which parts are whose. The match must be exact, because
    two halves of a large range are close by themselves.
    """
    size, everything = sales.sum(axis=1), sales.sum(axis=0)
    order = np.argsort(-size, kind="stable")[: np.count_nonzero(size > 0)]
    for level in (
        _likely_levels(sales, order) if order.size > 2 and everything.size >= _VALUES_RULING_OUT_CHANCE else ()
    ):
        own = sales[level].sum(axis=0)
        times = round(everything.sum() / own.sum())
        is_exact = times > 1 and np.allclose(times * own, everything, rtol=_ROUNDING, atol=0)
        # Copies or multiples of a few series add up in many ways.
        if (
            is_exact
            and agree_beyond_chance(times * own, everything)
            and np.linalg.matrix_rank(sales) > min(level.size, everything.size - 1)
        ):
            return np.sort(level)
    return order[:0]


def _likely_levels(sales: Floats, order: Ints) -> Iterator[Ints]:
    """Some series that the sum of all is a multiple of, or else simply the largest."""
    chosen = order[_spanning(sales[order])]
    times = np.linalg.lstsq(sales[chosen].T, sales.sum(axis=0))[0]
    if (is_repeated := np.rint(times) > 1).any():
        yield chosen[is_repeated]
    running = np.cumsum(sales.sum(axis=1)[order])
    times = running[-1] / running[: order.size // 2]
    for last in np.flatnonzero(np.isclose(times, np.rint(times), rtol=_ROUNDING, atol=0)):
        yield order[: last + 1]


def _spanning(sales: Floats) -> Ints:
    """Few series, of which the sum of all may be a mix. `sales` fall in size.

    The largest fill half the places. A subtotal can be small, so the rest go to those that best fit what is left over.
    """
    periods = sales.shape[1]
    chosen = np.flatnonzero(_adds_direction(sales[: periods // 2])).tolist()
    everything, noise = sales.sum(axis=0), _ROUNDING * np.linalg.norm(sales[0])
    unexplained, counted = np.einsum("ij,ij->i", sales, sales), 0
    while len(chosen) < periods - 1:
        basis = np.linalg.qr(sales[chosen].T)[0]
        left = everything - basis @ (basis.T @ everything)
        if np.linalg.norm(left) <= noise:
            break
        # Only squared lengths are kept, which spares a copy of all the sales in each step.
        for direction in basis.T[counted:]:
            unexplained -= (sales @ direction) ** 2
        counted = len(chosen)
        chosen.append(int(np.argmax(sales @ left / np.sqrt(np.maximum(unexplained, noise**2)))))
    return np.array(chosen)
