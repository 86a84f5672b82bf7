"""Tells a cancelled sale from rows that the source has lost.

Sales are cancelled seldom, and one by one. Rows that go together, more than chance explains, were lost: in a half
load, to a filter, or at the edge of a retention window.
"""

import numpy as np
import pyarrow as pa
from scipy.special import bdtrc

from ...metrics.kernels.compiled import Flags, Ints
from ..reading.relations import Relation
from ..session import Session
from ..survey.census import outcome_column
from .kept import days_in
from .meanings import Match

CANCELLED_SHARE = 0.05
"""Well above what shops cancel once a day has been loaded, and well below what a half load lacks."""
CHANCE = 0.02
"""A loss that cancelling would bring about less often than this is taken for a fault of the source."""


def beyond_chance(lost: Ints, kept: Ints) -> Flags:
    return np.asarray((lost > 0) & (bdtrc(lost - 1, kept, CANCELLED_SHARE) < CHANCE))


def days_cut_short(session: Session, match: Match, kept: Relation, fresh: Relation, lines: bool) -> set[int]:
    """`kept` and `fresh` hold the same days."""
    losses = session.table(
        "store/losses",
        kept=kept.name,
        fresh=fresh.name,
        given=outcome_column(fresh),
        lines=lines,
        date_type=fresh.types["date"],
    )
    day, lost, had = (losses[name].to_numpy() for name in ("day", "lost", "kept"))
    # A day that was loaded twice, and is now mended, has lost nothing.
    cut = (beyond_chance(lost, had) | ((lost == had) & (had > 0))) & ~losses["was_repeated"].to_numpy()
    return {*day[cut | ((lost > 0) & np.isin(day, _days_at_an_edge(match)))].tolist()}


def _days_at_an_edge(match: Match) -> list[int]:
    """The source's first day, if it begins later in that day than the kept rows do."""
    start = np.min(match.shown["date"])
    day = days_in(match.table, match.shown).min()
    earlier = (days_in(match.table, match.kept) == day) & (np.asarray(match.kept["date"]) < start)
    return [day] if earlier.any() else []


def vanished_series(session: Session, kept: Relation, source: Relation) -> pa.Table:
    """Those that the source has lost from all its days. `kept` holds the same days."""
    gone = session.table("store/vanished", kept=kept.name, source=source.name, date_type=kept.types["date"])
    days = gone["days"].to_numpy()
    return gone.filter(beyond_chance(days, days)).select(["series_id"])
