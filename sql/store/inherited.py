"""Scores from format 1 cannot be made again. They stand until the kept inputs give all that they do."""

import glob
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..rules import Rules
from ..session import Session
from .manifest import Parts, StoredPart

_MUST_AGREE = (
    *("calendar", "segments", "levels", "samples", "service_level"),
    *("missing", "stock", "stock_at", "weight", "horizons", "only"),
)
"""The rules under which two dates' sums mean different things."""
_NOISE = 1e-9
"""The last digits of a score may differ from one release to the next."""


@dataclass(frozen=True, kw_only=True)
class Succession:
    retired: set[int]
    """The inherited parts that new ones replace for good."""
    standing: Parts
    """Those that a report uses, in place of any new one."""


def can_be_added(one: Rules, other: Rules, but: Collection[str] = ()) -> bool:
    """Dates without quantile models have no WIS, so they do not mind the levels of others."""
    if not (one.levels and other.levels):
        but = {*but, "levels"}
    return all(getattr(one, name) == getattr(other, name) for name in _MUST_AGREE if name not in but)


def settle_succession(
    session: Session,
    folder: Path,
    part_length: int,
    *,
    inherited: Parts,
    usable: Collection[int],
    damaged: Collection[int],
    fresh: Parts,
    has_history: Collection[int],
) -> Succession:
    """A report can use the inherited parts that are `usable`. Fresh ones in `has_history` lack no older actuals."""

    def paths(parts: Iterable[StoredPart]) -> list[str]:
        return [glob.escape(str(folder / file.name)) for part in parts for file in part.scores]

    both = inherited.keys() & fresh.keys()
    retired = {key for key in both if key in damaged or not inherited[key].forecasts}
    if rivals := [key for key in both - retired if fresh[key].forecasts]:
        for row in session.rows(
            "store/against_inherited",
            inherited=paths(map(inherited.__getitem__, rivals)),
            fresh=paths(map(fresh.__getitem__, rivals)),
            part_length=part_length,
            noise=_NOISE,
        ):
            # With less history, the same forecasts would only fall into worse segments.
            key = row["key"]
            if not row["lacks"] and (key in has_history or (row["differs"] and key in usable)):
                retired.add(key)
    return Succession(retired=retired, standing={key: inherited[key] for key in usable if key not in retired})
