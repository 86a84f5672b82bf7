"""Finds the series that were sent as totals of others, by their ids and by their sales."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...metrics.history.sums_among import (
    CLOSE,
    agree_beyond_chance,
    agreeing,
    covering_level,
    exact_sums,
    mostly,
    sums_by,
)
from ...metrics.kernels.compiled import Flags, Floats, Ints
from .id_parts import IdParts

_UNITS_IF_CALLED_TOTAL, _UNITS_IF_SHORTER = 3, 10
"""The sales that must agree, for an id with a word for a total, and for one that only lacks a part."""
_WORTH_A_LOOK = 0.25
"""How far the sales of all periods may be from the others', before single periods are compared."""


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The newest sales, as series × periods."""

    sales: Floats
    known: Flags
    has_actuals: Flags
    """For each series, at any date."""


@dataclass(frozen=True, kw_only=True)
class Level:
    totals: Ints
    total_of: Ints
    """For each series, the total that it is a part of, or −1."""
    by: Flags | None = None
    """The parts of the id that its totals keep, where the ids show that."""


def find_levels(ids: IdParts, sample: Sample) -> list[Level]:
    """From the top down."""
    sales = sample.sales
    ids = replace(ids, is_open=ids.is_open | _open_by_sales(ids, sales))
    levels = _other_levels(ids, sample, np.zeros(len(sales), np.bool_))
    covering: list[Level] = []
    while True:
        rest = np.flatnonzero(~_are_totals([*levels, *covering], len(sales)))
        if not (totals := rest[covering_level(sales if rest.size == len(sales) else sales[rest])]).size:
            break
        total_of = np.full(len(sales), -1)
        if totals.size == 1:
            total_of[np.setdiff1d(rest, totals)] = totals[0]
        covering.append(Level(totals=totals, total_of=total_of))
    if covering:
        # They were taken for parts, which hid the true ones.
        levels = _other_levels(ids, sample, _are_totals(covering, len(sales)))
    return sorted([*levels, *covering], key=lambda level: level.totals.size)


def outgrown_total(levels: Sequence[Level], sales: Floats) -> tuple[int, int] | None:
    """A total whose sales the remaining series hold several times, and how many. Subtotals must be among them."""
    is_part = ~_are_totals(levels, len(sales))
    rest = sales[is_part].sum(axis=0)
    for level in levels:
        own = sales[level.totals].sum(axis=0)
        # Where its parts are known, it may be the total of some of the series only.
        if own.sum() > 0 and np.unique(level.total_of[is_part] >= 0).size == 1:
            times = round(rest.sum() / own.sum())
            if times > 1 and mostly(agreeing(times * own, rest), own + rest > 0):
                return int(level.totals[0]), times
    return None


def _are_totals(levels: Sequence[Level], series: int) -> Flags:
    is_total = np.zeros(series, np.bool_)
    for level in levels:
        is_total[level.totals] = True
    return is_total


def _other_levels(ids: IdParts, sample: Sample, set_aside: Flags) -> list[Level]:
    """Those that their ids or their own parts give away."""
    sales = sample.sales
    unnamed = exact_sums(sales * ~set_aside[:, None] if set_aside.any() else sales)
    suspect = (ids.is_open.any(axis=1) | ids.says_total) & ~set_aside
    leaves = ~suspect & ~set_aside
    leaves[list(unnamed)] = False
    levels = list(_by_ids(ids, sample, suspect, leaves)) if suspect.any() and leaves.any() else []

    is_total = _are_totals(levels, len(sales)) | set_aside
    levels += _nested({total: parts for total, parts in unnamed.items() if not is_total[total]}, len(sales))
    is_total[list(unnamed)] = True
    if (loose := _loose(ids, sample, ~is_total)).size:
        levels.append(Level(totals=loose, total_of=np.full(len(sales), -1)))
    return levels


def _loose(ids: IdParts, sample: Sample, among: Flags) -> Ints:
    """Totals such as "Dairy total", whose parts nothing names. Those that could be products must cover the rest."""
    called, others = among & ids.says_total, among & ~ids.says_total
    if not called.any():
        return np.zeros(0, np.int64)
    together, rest = sample.sales[called].sum(axis=0), sample.sales[others].sum(axis=0)
    covers = called.sum() < others.sum() and mostly(agreeing(together, rest), together + rest > 0)
    has_no_actuals = not sample.has_actuals[called].any() and sample.has_actuals.any()
    return np.flatnonzero(called & (covers | has_no_actuals | ids.is_surely_total) & others.any())


def _open_by_sales(ids: IdParts, sales: Floats) -> Flags:
    """A value stands for all, whatever it is called, if it sells what the other values in its place do together."""
    found, size = np.zeros_like(ids.is_open), sales.sum(axis=1)
    for place, codes in enumerate(ids.codes.T):
        group = np.unique(ids.keys(np.arange(ids.codes.shape[1]) != place), return_inverse=True)[1]
        own, both = np.bincount(codes, size), np.bincount(codes, np.bincount(group, size)[group])
        has_parts = np.bincount(codes, (size > 0) & (np.bincount(group, size > 0)[group] > 2)) > 0
        if (likely := np.flatnonzero(has_parts & (np.abs(both - 2 * own) < _WORTH_A_LOOK * own))).size:
            sums, order = sums_by(group, sales), np.argsort(codes)
            for start, stop in np.searchsorted(codes[order], np.column_stack([likely, likely + 1])):
                rows = order[start:stop]
                found[rows, place] = agree_beyond_chance(sales[rows], sums[group[rows]] - sales[rows])
    return found


def _places(wanted: NDArray[Any], among: NDArray[Any]) -> Ints:
    """Where each is among the others, or −1."""
    order = np.argsort(among)
    place = order[np.minimum(np.searchsorted(among, wanted, sorter=order), among.size - 1)]
    return np.where(among[place] == wanted, place, -1)


def _by_ids(ids: IdParts, sample: Sample, suspect: Flags, leaves: Flags) -> Iterator[Level]:
    """Each suspect is matched to the group of leaves that its id names, or else that sold exactly the same."""
    rows, depth, sales = np.flatnonzero(suspect), ids.codes.shape[1], sample.sales
    own, own_keys = sales[rows], ids.keys(~ids.is_open)[rows]
    weights = np.sqrt(np.arange(sales.shape[1]) + np.pi)
    marks, best, choice = (own @ weights).astype(np.float32), np.zeros(rows.size), np.full(rows.size, -1)
    matched_key, matched_sum = np.zeros(rows.size, np.int64), np.zeros_like(own)
    sellers, is_named = np.zeros(rows.size), np.zeros(rows.size, np.bool_)
    subsets = [np.array(each) for each in product([False, True], repeat=depth) if not all(each)]
    for number, by in enumerate(subsets):
        keys, group = np.unique(ids.keys(by)[leaves], return_inverse=True)
        named = _places(own_keys, keys)
        sold_alike = _places(marks, np.bincount(group, sales[leaves] @ weights).astype(np.float32))
        place = np.where(named >= 0, named, np.where(own.sum(axis=1) >= _UNITS_IF_SHORTER, sold_alike, -1))
        if (place < 0).all():
            continue
        sums = sums_by(group, sales[leaves])[place]
        # Between equal fits, the name decides, then the very places of the parts, then the level's size.
        fit = 8 * agreeing(own, sums).sum(axis=1) + 4 * (named >= 0) + 2 * (ids.is_open[rows] != by).all(axis=1)
        fit = (fit + (place >= 0).mean()) * (place >= 0)
        better = fit > best
        best[better], choice[better], is_named[better] = fit[better], number, named[better] >= 0
        matched_key[better], matched_sum[better] = keys[place[better]], sums[better]
        sellers[better] = np.bincount(group, sales[leaves].any(axis=1))[place[better]]

    for number in np.unique(choice[choice >= 0]):
        level = choice == number
        totals, sums, has_parts = rows[level], matched_sum[level], sellers[level] > 1
        if is_named[level].any():
            holds = _bears_out_ids(ids, sample, totals, sums, has_parts)
        else:
            holds = agree_beyond_chance(sales[totals[has_parts]], sums[has_parts])
        if holds:
            place = _places(ids.keys(subsets[number]), matched_key[level])
            total_of = np.where(leaves & (place >= 0), totals[place], -1)
            yield Level(totals=totals, total_of=total_of, by=subsets[number])


def _bears_out_ids(ids: IdParts, sample: Sample, totals: Ints, sums: Floats, has_parts: Flags) -> bool:
    """Whether a level's sales allow what its ids say. "Total" is also a toothpaste, so the word alone is no proof."""
    own, says_total = sample.sales[totals], ids.says_total[totals].all()
    agree, among = agreeing(own, sums), sample.known[totals] & (own + sums > 0)
    if ids.is_surely_total[totals].all():
        # Its actuals may cover series that are not here.
        return not among.any() or mostly(own >= (1 - CLOSE) * sums, among)
    if not sample.has_actuals[totals].any():
        return bool(says_total)
    proof = own[agree & has_parts[:, None]].sum()
    return mostly(agree, among) and proof >= (_UNITS_IF_CALLED_TOTAL if says_total else _UNITS_IF_SHORTER)


def _nested(sums: dict[int, Ints], series: int) -> list[Level]:
    """From the largest down, each total joins the first level that has none of its parts yet."""
    maps: list[Ints] = []
    for total, parts in sorted(sums.items(), key=lambda each: -each[1].size):
        if all((total_of[parts] >= 0).any() for total_of in maps):
            maps.append(np.full(series, -1))
        next(total_of for total_of in maps if (total_of[parts] < 0).all())[parts] = total
    return [Level(totals=np.unique(total_of[total_of >= 0]), total_of=total_of) for total_of in maps]
