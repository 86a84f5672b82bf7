"""Tells rival models from columns that only look like them: bounds and actuals under other names, and flags."""

import numpy as np

from ...metrics.kernels.compiled import Flags, Floats
from ..session import as_input_errors
from .families import Family
from .glimpse import Glimpse
from .names import mentions_a_covariate, names_a_method
from .table import is_text

_BEYOND_CHANCE = 20
"""That so many rows all fall on one side is a chance of one in a million."""
_IN_PROPORTION = 1 - 1e-6
"""The squared cosine from which one column is a multiple of another but for rounding."""


def doubt_about(families: list[Family], glimpse: Glimpse, actuals: list[str]) -> str | None:
    """Why some column may be no model, in words."""
    lone = {family.name: family.points[0] for family in families if family.is_plain}
    if covariate := next(filter(mentions_a_covariate, lone), None):
        return f"{covariate!r} may be an input of the models"
    if copy := next((name for name, column in lone.items() if _repeats(column, actuals, glimpse)), None):
        return f"{copy!r} repeats the actuals"
    points = [column for family in families for column in family.points[:1]]
    suspects = [name for name in lone if not names_a_method(name) or _extends_any(name, points)]
    if len(points) < 2 or not suspects:
        return None
    values = np.array([glimpse.numbers(column) for column in points])
    is_flag = (np.isin(values, (0, 1)) | np.isnan(values)).all(axis=1)
    places = [points.index(name) for name in suspects]
    flags = [points[place] for place in places if is_flag[place]]
    pairs = sorted({(points[low], points[high]) for at in places for low, high in _nearest_on_each_side(at, values)})
    if not flags and not pairs:
        return None
    table = glimpse.table
    with as_input_errors(table.label):
        (found,) = glimpse.session.rows(
            "layouts/sides",
            relation=table.relation,
            columns={column: is_text(table.types[column]) for column in {*flags, *(c for p in pairs for c in p)}},
            flags=flags,
            pairs=pairs,
        )
    for name, flag in zip(flags, found["flags"], strict=True):
        if flag["zeros"] and flag["ones"] and flag["zeros"] + flag["ones"] == flag["n"] >= _BEYOND_CHANCE:
            return f"{name!r} holds only 0 and 1, as a flag does"
    apart = {
        pair: seen["alikeness"]
        for pair, seen in zip(pairs, found["pairs"], strict=True)
        if not seen["above"] and seen["below"] >= max(_BEYOND_CHANCE, seen["n"] / 2)
    }
    lows, highs = {low for low, _ in apart}, {high for _, high in apart}
    for (low, high), alikeness in apart.items():
        # A rescaled copy is a rival, as a bias correction is, unless there is one on each side.
        if alikeness < _IN_PROPORTION or low in highs or high in lows:
            return f"{low!r} never lies above {high!r}, so one may be a bound of the other"
    return None


def _repeats(column: str, actuals: list[str], glimpse: Glimpse) -> bool:
    """A forecast may hit sales that stay the same, but not every change."""
    for sold in map(glimpse.numbers, actuals):
        given = glimpse.numbers(column)[np.isfinite(sold)]
        if np.count_nonzero(np.diff(given)) >= _BEYOND_CHANCE and np.array_equal(given, sold[np.isfinite(sold)]):
            return True
    return False


def _extends_any(name: str, others: list[str]) -> bool:
    """As `ets_upside` does `ets`."""
    return any(name != other and name.startswith(other) and not name[len(other)].isalnum() for other in others)


def _nearest_on_each_side(place: int, values: Floats) -> list[tuple[int, int]]:
    """Pairs of a lower and a higher column, as far as the first rows show."""
    higher, lower = (values > values[place]).any(axis=1), (values < values[place]).any(axis=1)

    def nearest(among: Flags) -> list[int]:
        found = np.flatnonzero(among)
        with np.errstate(invalid="ignore"):
            return [int(at) for at in found[np.nansum(np.abs(values[found] - values[place]), axis=1).argsort()[:1]]]

    return [(place, at) for at in nearest(higher & ~lower)] + [(at, place) for at in nearest(lower & ~higher)]
