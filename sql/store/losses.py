"""Tells a cancelled sale from rows that the source has lost.

Sales are cancelled seldom, and one by one. Rows that go together, from one day or one series, more than chance
explains, were lost: in a half load, to a filter, or at the edge of a retention window.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.special import bdtrc

from ...metrics.kernels.compiled import Flags, Ints
from ..reading.relations import Relation
from ..survey.census import outcome_column
from .kept import KeptFiles, days_in
from .meanings import Match, Sent

CANCELLED_SHARE = 0.05
"""Well above what shops cancel once a day has been loaded, and well below what a half load lacks."""
CHANCE = 0.02
"""A loss that cancelling would bring about less often than this is taken for a fault of the source."""


def beyond_chance(lost: Ints, kept: Ints) -> Flags:
    return np.asarray((lost > 0) & (bdtrc(lost - 1, kept, CANCELLED_SHARE) < CHANCE))


def _too_many(losses: pa.Table) -> Flags:
    return beyond_chance(losses["lost"].to_numpy(), losses["kept"].to_numpy())


@dataclass(frozen=True)
class Standing:
    entries: str
    """The series and dates whose kept rows stay, whatever the source has."""
    cut_short: set[int]


def find_standing(files: KeptFiles, sent: Sent, match: Match, kept: Relation, fresh: Relation) -> Standing:
    """`kept` and `fresh` hold the days on which the two differ."""
    session, date_type = files.session, fresh.types["date"]
    both = {"kept": kept.name, "fresh": fresh.name, "date_type": date_type}
    entries = session.define("store/entries", stored=True, given=outcome_column(fresh), lines=sent.are_lines, **both)
    if sent.in_forecasts or sent.is_partial:
        return Standing(session.define("store/standing_entries", entries=entries, cut=None), set())
    shared = files.rows(match.table, {*days_in(match.table, match.shown).tolist()} - files.damaged_days(match.table))

    def days(cut: set[int]) -> str:
        return session.register(pa.table({"day": pa.array(sorted(cut), pa.int64())}))

    def faulty_series(cut: set[int]) -> pa.Table:
        parts = {"entries": entries, "kept": shared.name, "source": match.rows.name, "date_type": date_type}
        losses = session.table("store/series_losses", cut=days(cut), **parts)
        return losses.filter(_too_many(losses))

    # A day that was loaded twice, and is now mended, has lost nothing.
    repeated = {*session.table("store/repeated_days", **both)["day"].to_pylist()} if sent.are_lines else set()
    # Series that were purged from the whole source do not hold up the restatements of the others.
    faulty = faulty_series(repeated)
    vanished = faulty.filter(~np.asarray(faulty["is_shown"], np.bool_))
    parts = {"entries": entries, "vanished": session.register(vanished)}
    by_day = session.table("store/losses", by=["day"], **parts)
    day, is_gone = by_day["day"].to_numpy(), by_day["lost"].to_numpy() == by_day["kept"].to_numpy()
    cut = {*day[_too_many(by_day) | is_gone].tolist(), *days_at_an_edge(match)} - repeated
    if not sent.are_lines:
        by_date = session.table("store/losses", by=["day", "date"], **parts)
        cut |= {*by_date.filter(_too_many(by_date))["day"].to_pylist()}
    if cut and len(faulty):
        faulty = pa.concat_tables([vanished, faulty_series(cut | repeated)])
    series = session.register(faulty)
    return Standing(session.define("store/standing_entries", entries=entries, cut=days(cut), series=series), cut)


def days_at_an_edge(match: Match) -> list[int]:
    """The source's first day, if it begins later in that day than the kept rows do."""
    start = np.min(match.shown["date"])
    day = int(days_in(match.table, match.shown).min())
    earlier = (days_in(match.table, match.kept) == day) & (np.asarray(match.kept["date"]) < start)
    return [day] if earlier.any() else []
