"""The known flaws in the rows that can make the wrong model lead. Verdicts, gates and all text follow this table."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal

Side = Literal["lower", "higher", "omitting"]
"""The model that forecasts less, the one that forecasts more, or the one that left forecasts out."""


class DoubtKind(StrEnum):
    ABSENT_SERIES = auto()
    LOST_ROWS = auto()
    NEGATIVE_ACTUALS = auto()
    SOLD_OUT = auto()
    SKIPPED_ZEROS = auto()
    OMITTED_FORECASTS = auto()


@dataclass(frozen=True, kw_only=True)
class Flaw:
    favours: Side
    gist: str
    """What is wrong, in a few words."""
    rows: str
    """Completes "So many forecasts ..."."""
    remedy: str


FLAWS = {
    DoubtKind.ABSENT_SERIES: Flaw(
        favours="lower",
        gist="series that lack sales",
        rows="are scored against 0 for series without any sale, though sales were expected",
        remedy="Check that the export is whole and that the ids match.",
    ),
    DoubtKind.LOST_ROWS: Flaw(
        favours="lower",
        gist="dates that lack sales",
        rows="are for periods in which far fewer rows than usual hold a sale",
        remedy="Load the rest of those dates.",
    ),
    DoubtKind.NEGATIVE_ACTUALS: Flaw(
        favours="lower",
        gist="negative actuals",
        rows="meet a negative actual, which is read as 0",
        remedy='If such a value means "unknown", leave it empty. If it is net of returns, send the sales alone.',
    ),
    DoubtKind.SOLD_OUT: Flaw(
        favours="lower",
        gist="stock-outs",
        rows="are for periods that sold out, so demand was above the sales",
        remedy='Rank by a score that allows for that: rank_by = "mrps" where the `stock` is given in units, or '
        'rank_by = "cross_entropy", which needs only `in_stock`.',
    ),
    DoubtKind.SKIPPED_ZEROS: Flaw(
        favours="higher",
        gist="absent rows that may be zeros",
        rows="were skipped for lack of a row in the actuals, where nothing may have sold",
        remedy='Set missing = "zero" in [actuals] if nothing sold, or missing = "skip" if it is unknown.',
    ),
    DoubtKind.OMITTED_FORECASTS: Flaw(
        favours="omitting",
        gist="forecasts that were left out",
        rows="are not compared, because some model lacks them or sent invalid ones",
        remedy="Send the missing forecasts, or compare only the models or the series that are complete.",
    ),
}


def in_doubt(kinds: Iterable[DoubtKind]) -> str:
    """The reason of a gate or a decision."""
    return f"the data is in doubt ({', '.join(FLAWS[kind].gist for kind in dict.fromkeys(kinds))})"
