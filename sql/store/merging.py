"""Merges one side of the source into its kept table, touching only the days that differ."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..layouts.columns import KEYS, OUTCOMES
from ..reading.relations import Relation
from ..session import Session
from ..shapes import RowShape
from ..survey.census import content_columns, outcome_column
from .archive import KeptTable
from .day_files import DayWriter, digests_by_day
from .kept import KeptFiles, days_in, on_days
from .losses import find_standing
from .meanings import Match, Sent
from .ticks import as_dates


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
    mended = {day for day in files.damaged_days(table) & shown.keys() if shown[day] == table.days[day].digest}
    files.require_whole(table, table.days.keys() - mended)
    if not files.has_census(table):
        # Digests that were taken by another method would never again recognise a damaged day.
        recounted = {day: table.days[day].model_copy(update={"digest": digest}) for day, digest in kept.items()}
        table = table.model_copy(update={"days": table.days | recounted})
    before = table.days
    differing = {day for day, digest in shown.items() if digest != kept.get(day)} - mended
    unseen = {day for day in differing if day not in table.days or table.days[day].shown != shown[day]}
    if sent.side == "forecasts":
        unseen &= {*days_in(table, unlike(match.shown, match.kept)).tolist()}

    old, whole = unseen & table.days.keys(), (unseen - table.days.keys()) | mended
    census, cut = match.kept, set[int]()
    if whole:
        counted = on_days(table, match.shown, whole)
        table, census = writer.replace_days(table, census, whole, [_within(files.session, match, whole).name], counted)
    if old:
        if sent.side in ("forecasts", "series"):
            rows = _merged_by_key(files, sent, match, old)
        else:
            rows, cut = _merged_outcomes(files, sent, match, old, differing)
        table, census = writer.replace_days(table, census, old, rows)
    has_news = any(table.days.get(day) != before.get(day) for day in unseen)
    if whole or old or not files.has_census(table):
        table = writer.with_census(table, census)

    looked_at = {
        day: table.days[day].model_copy(update={"shown": digest if day in old else None, "cut_short": day in cut & old})
        for day, digest in shown.items()
        if day in table.days and (day in unseen or day not in differing)
    }
    return Merged(table=table.model_copy(update={"days": table.days | looked_at}), census=census, has_news=has_news)


def _within(
    session: Session, match: Match, days: Collection[int], groups: pa.Table | None = None, rows: Relation | None = None
) -> Relation:
    """The source's rows, or these others, on the dates that the source has within those days."""
    types = match.rows.types
    dates = on_days(match.table, match.shown, days).select(["date"])
    name = session.define(
        "store/fresh",
        relation=(rows or match.rows).name,
        keys=_keys(match.rows),
        dates=session.register(as_dates(dates, types)),
        groups=None if groups is None else session.register(as_dates(groups, types)),
    )
    return replace(match.rows, name=name)


def _merged_by_key(files: KeptFiles, sent: Sent, match: Match, days: set[int]) -> list[str]:
    """The source's rows of these days, and the kept ones that they do not replace."""
    session, kept, keys = files.session, files.rows(match.table, days), _keys(match.rows)
    if sent.side == "series":
        fresh = _within(session, match, days).name
    else:
        # Only the groups that have changed are set against the kept ones, which keeps the joins small.
        groups = unlike(match.shown, match.kept)
        fresh = _within(session, match, days, groups).name
        if len(unlike(groups, match.kept, ())) < len(groups):
            standing = session.define(
                "store/standing_forecasts",
                stored=True,
                kept=_within(session, match, days, groups, kept).name,
                fresh=fresh,
                content=content_columns(kept),
                empty=RowShape.EMPTY.value,
            )
            fresh = session.define("store/apart", relation=fresh, others=standing, keys=keys)
    return [fresh, session.define("store/apart", relation=kept.name, others=fresh, keys=keys)]


def _merged_outcomes(
    files: KeptFiles, sent: Sent, match: Match, days: set[int], differing: set[int]
) -> tuple[list[str], set[int]]:
    """Also the days that are cut short. All days that differ have a say in what the source has lost."""
    session, table, differing = files.session, match.table, differing & match.table.days.keys()
    standing = find_standing(files, sent, match, files.rows(table, differing), _within(session, match, differing))
    merged = session.define(
        "store/merged_outcomes",
        kept=files.rows(table, days).name,
        fresh=_within(session, match, days).name,
        standing=standing.entries,
        lines=sent.are_lines,
        date_type=match.rows.types["date"],
        filled=[name for name in OUTCOMES if name in match.rows.types and name != outcome_column(match.rows)],
    )
    return [merged], standing.cut_short
