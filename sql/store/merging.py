"""Merges one side of the source into its kept table, touching only the days that differ."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..layouts.columns import KEYS
from ..reading.relations import Relation
from ..session import Session
from ..survey.census import outcome_column
from .archive import KeptTable
from .day_files import DayWriter, digests_by_day
from .kept import days_in
from .losses import days_cut_short, vanished_series
from .meanings import Match, Sent
from .stamps import as_dates


@dataclass(frozen=True, kw_only=True)
class Merged:
    table: KeptTable
    census: pa.Table
    has_news: bool


def _keys(relation: Relation) -> list[str]:
    return [name for name in KEYS if name in relation.types]


def unlike(shown: pa.Table, kept: pa.Table, by: Collection[str] = ("digest",)) -> pa.Table:
    """The entries of the source's census that the kept one lacks, by their keys and these columns."""
    keys = [name for name in (*KEYS, *by) if name in shown.column_names]

    def joinable(census: pa.Table) -> pa.Table:
        # Null matches nothing in a join, and an origin may be null.
        return pa.table({name: census[name].fill_null(-1) if name == "origin" else census[name] for name in keys})

    numbered = joinable(shown).append_column("row", [np.arange(len(shown))])
    return shown.take(numbered.join(joinable(kept), keys, join_type="left anti")["row"])


def merge(writer: DayWriter, sent: Sent, match: Match) -> Merged:
    files, table = writer.files, match.table
    shown, kept = digests_by_day(table, match.shown), digests_by_day(table, match.kept)
    # A damaged day is mended where the source has just what it held.
    mended = {day for day in files.damaged_days(table) if day in shown and shown[day] == kept.get(day)}
    files.require_whole(table, table.days.keys() - mended)
    differing = {day for day, digest in shown.items() if digest != kept.get(day)}
    unseen = {day for day in differing if day not in table.days or table.days[day].shown != shown[day]}
    adds_only = sent.side in ("forecasts", "series") or sent.in_forecasts or sent.is_partial
    if adds_only:
        unseen &= {*days_in(table, unlike(match.shown, match.kept)).tolist()}

    cut = {day for day in differing - unseen if table.days[day].cut_short}
    if (restated := unseen & table.days.keys()) and not adds_only:
        fresh = _fresh(files.session, match, restated)
        cut |= days_cut_short(files.session, match, files.rows(table, restated), fresh, sent.are_lines)
    census, taken = match.kept, (unseen - cut) | mended
    if taken:
        rows = _merged_rows(writer, sent, match, taken, mended, adds_only)
        as_shown = match.shown.filter(np.isin(days_in(table, match.shown), list(taken))) if len(rows) == 1 else None
        table, census = writer.replace_days(table, census, taken, rows, as_shown)
    changed = {day for day in taken - mended if table.days.get(day) != match.table.days.get(day)}
    if taken or not files.has_census(table):
        table = writer.with_census(table, census)

    looked_at = {
        day: table.days[day].model_copy(update={"shown": digest if day in differing else None, "cut_short": day in cut})
        for day, digest in shown.items()
        if day in table.days and (day in unseen or day not in differing)
    }
    return Merged(
        table=table.model_copy(update={"days": table.days | looked_at}), census=census, has_news=bool(changed)
    )


def _fresh(session: Session, match: Match, days: Collection[int], groups: pa.Table | None = None) -> Relation:
    types = match.rows.types
    dates = match.shown.filter(np.isin(days_in(match.table, match.shown), list(days))).select(["date"])
    name = session.define(
        "store/fresh",
        relation=match.rows.name,
        keys=_keys(match.rows),
        dates=session.register(as_dates(dates, types)),
        groups=None if groups is None else session.register(as_dates(groups, types)),
    )
    return replace(match.rows, name=name)


def _merged_rows(
    writer: DayWriter, sent: Sent, match: Match, days: set[int], mended: set[int], adds_only: bool
) -> list[str]:
    """The source's rows of these days, and the kept ones that stay beside them."""
    files, table, session = writer.files, match.table, writer.files.session
    old = (days - mended) & table.days.keys()
    if not old:
        return [_fresh(session, match, days).name]
    # Setting only the changed forecasts against the kept ones keeps the join small.
    groups = unlike(match.shown, match.kept) if sent.side == "forecasts" and not mended else None
    fresh = _fresh(session, match, days, groups)
    series = None
    if not adds_only:
        gone = vanished_series(session, files.rows(table, {*days_in(table, match.shown).tolist()} - mended), match.rows)
        if not len(gone):
            return [fresh.name]
        series = session.register(gone)
    carried = session.define(
        "store/carried",
        kept=files.rows(table, old).name,
        fresh=fresh.name,
        keys=_keys(fresh),
        series=series,
        given=outcome_column(fresh) if sent.in_forecasts else None,
    )
    return [fresh.name, carried]
