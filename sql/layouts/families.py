"""Groups columns into the models that they describe."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ..sources.names import plain
from .glimpse import Glimpse
from .levels import levels_of, only_count
from .names import BOUNDS, POINTS, ForecastPart, Role, is_anonymous, part_named, whole

_USUALLY = 0.9
"""Quantiles that are fitted apart may cross, but rise in at least this share of the rows."""


@dataclass(frozen=True)
class Family:
    """One model's columns."""

    name: str
    parts: tuple[ForecastPart, ...]

    def columns(self, *roles: Role) -> list[str]:
        return [part.column for part in self.parts if not roles or part.role in roles]

    @property
    def points(self) -> list[str]:
        return self.columns(*POINTS)

    @property
    def levels(self) -> list[tuple[float, str]]:
        return levels_of(list(self.parts))

    @property
    def draws(self) -> list[str]:
        draws = [part for part in self.parts if part.role is Role.DRAW]
        return [part.column for part in sorted(draws, key=lambda part: int(part.number or 0))]

    @property
    def forecasts(self) -> bool:
        return bool(self.points or self.levels or self.draws)

    @property
    def is_plain(self) -> bool:
        """Whether it is one column whose name says nothing of its role."""
        return self.parts == (whole(self.name),)

    def joined(self, *others: "Family") -> "Family":
        return replace(self, parts=self.parts + tuple(part for other in others for part in other.parts))


def families_of(columns: list[str], given: list[ForecastPart], glimpse: Glimpse) -> list[Family]:
    """`given` are the parts that the settings name, which are taken as they are."""
    neighbours = {*map(plain, columns), *(plain(part.model) for part in given)} - {""}
    parts = [part_named(column, neighbours) for column in columns]
    heads = {plain(part.model) for part in parts if not part.is_weak and part != whole(part.column)}
    parts = [whole(part.column) if part.is_weak and plain(part.column) in heads - {"mean"} else part for part in parts]
    if "" not in heads and any(part == whole(part.column) and not is_anonymous(part.column) for part in parts):
        # Among models with names, and with no other quantile beside it, `Median` is one more.
        parts = [whole(part.column) if part.role is Role.MEDIAN and not part.model else part for part in parts]
    checked = [
        part if _holds(part, family, given, glimpse) else whole(part.column)
        for family in _grouped(parts)
        for part in family.parts
    ]
    return _grouped(given + checked)


def _grouped(parts: list[ForecastPart]) -> list[Family]:
    groups = defaultdict(list)
    for part in parts:
        groups[plain(part.model)].append(part)
    return [
        Family(next((part.model for part in group if part.role in POINTS), group[0].model), tuple(group))
        for group in groups.values()
    ]


def _holds(part: ForecastPart, family: Family, given: list[ForecastPart], glimpse: Glimpse) -> bool:
    """Whether the rest of its family bears out what a column's name suggests."""
    if not part.is_weak and part.role is not Role.LEVEL:
        return True
    alike = [other for other in family.parts if other.role is part.role]
    if part.role is Role.LEVEL:
        if only_count(alike):
            return False
        if not part.is_weak or is_anonymous(part.model):
            return True
        return len(alike) > 1 and glimpse.share_rising([column for _, column in levels_of(alike)]) >= _USUALLY
    if part.role is Role.DRAW:
        return bool(part.model) and len(alike) > 1 and any(other.number == "0" for other in alike)
    if part.role in BOUNDS:
        return bool(part.model) and {other.role for other in family.parts} >= BOUNDS
    if not part.model:
        return True
    sure = [other for other in (*family.parts, *given) if not other.is_weak and plain(other.model) == plain(part.model)]
    if part.role in POINTS:
        return bool(sure) and not any(other.role in POINTS for other in sure)
    return bool(sure) or (part.role is not Role.MEDIAN and bool(family.points))
