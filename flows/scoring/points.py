"""What follows from each forecast's point: the number that was sent."""

from itertools import pairwise

import numpy as np

from ...metrics import Poisson
from ...metrics.arguments import MAX_VALUE
from ...metrics.history.scales import naive_totals, scales_from
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...metrics.kernels.grouping import previous_in_group
from ...sql.scores.tables import STEP
from ...sql.snapshot.snapshot import Snapshot
from .cases import Cases, Labels

_SAME_NUMBER = 1e-6
"""A number that has been through single precision is still the same number."""
_TOTALS_AT_ONCE = 1 << 20
"""Series times origins. Where each series has few of the origins, all at once would outgrow the chunk."""


def scales_of(snapshot: Snapshot, cases: Cases) -> dict[str, Floats]:
    """Each case's `scale` and `squared_scale`, or nothing where no case has an origin."""
    slots = snapshot.slots
    dated = np.flatnonzero(slots.has_origin[cases.slot])
    if not dated.size:
        return {}
    slot, series = cases.slot[dated], cases.series[dated]
    ends, end = np.unique(slots.history_end[slot[0] : slot[-1] + 1], return_inverse=True)
    present = np.bincount(series) > 0
    codes, place, end = np.flatnonzero(present), (np.cumsum(present) - 1)[series], end[slot - slot[0]]
    found, step = np.full((2, cases.slot.size), np.nan), max(_TOTALS_AT_ONCE // ends.size, 1)
    for first in range(0, codes.size, step):
        own = (place >= first) & (place < first + step) if codes.size > step else slice(None)
        totals = naive_totals(
            snapshot.history, snapshot.carried, snapshot.rules.season, codes[first : first + step], ends
        )
        for row, scales in zip(found, scales_from(totals), strict=True):
            row[dated[own]] = scales[place[own] - first, end[own]]
    return {"scale": found[0], "squared_scale": found[1]}


def previous_points(snapshot: Snapshot, cases: Cases, case: Ints, model: Ints, point: Floats) -> dict[str, Floats]:
    """The same model's point for the same series and date, from its origin before. Nothing where no date has two."""
    period = snapshot.slots.period
    if not cases.slot.size or np.diff(period[cases.slot[0] : cases.slot[-1] + 1]).all():
        return {}
    group = (cases.series - cases.series.min())[case] * len(snapshot.models) + model
    before = previous_in_group(group, period[cases.slot][case])
    return {"previous_point": np.where(before >= 0, point[before], np.nan)}


def rps_of_points(columns: dict[str, Floats], stock: Floats, is_bare_mean: Flags) -> Floats:
    """The RPS of each point, read as a bare mean."""
    rps, point = np.where(is_bare_mean, columns["rps"], np.nan), columns["point"]
    others = np.flatnonzero(~is_bare_mean & ~np.isnan(point))
    if others.size:
        limit = stock[others] if stock.ndim else stock
        rps[others] = Poisson(np.clip(point[others], 0, MAX_VALUE)).score(columns["actual"][others], limit).rps
    return rps


def step_labels(snapshot: Snapshot, cases: Cases, case: Ints, model: Ints, point: Floats) -> dict[str, Labels]:
    """For each step of `value_added` but the first, what it did to the number of the step before."""
    points = {}
    for name in snapshot.rules.value_added:
        points[name] = np.full(cases.slot.size, np.nan)
        if name in snapshot.models:
            own = model == snapshot.models.index(name)
            points[name][case[own]] = point[own]
    labels = {}
    for before, name in pairwise(points):
        change, same = points[name] - points[before], _SAME_NUMBER * np.abs(points[before])
        found = {"": np.isnan(change), "unchanged": np.abs(change) <= same, "raised": change > 0, "lowered": change < 0}
        codes = np.select(list(found.values()), list(range(len(found))))
        labels[STEP + name] = Labels(codes, list(found))
    return labels
