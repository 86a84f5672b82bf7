"""What a run says of the ways in which the store now differs from its source."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import listed
from .archive import Archive, KeptTable, Side
from .kept import command_to_forget, days_in, name_of_day, on_days
from .losses import days_at_an_edge
from .meanings import Match
from .merging import Merged


def set_aside(archive: Archive, tables: dict[Side, KeptTable]) -> list[str]:
    before = archive.tables_of(archive.feeds[0]) if archive.feeds else {}
    return [
        f"The {side} now have another period or meaning. Those kept for {len(old.days):,} dates are set aside, and "
        "count again when the settings and the source are as they were."
        for side, old in before.items()
        if old.days and side in tables and side != "series" and tables[side].id != old.id
    ]


def cut_short(table: KeptTable, match: Match) -> list[str]:
    """The edge of a retention window is no news, and neither is a day that has since left the source."""
    shown = {*days_in(match.table, match.shown).tolist()}
    shown -= {*days_at_an_edge(match)} if shown else set()
    dates = [name_of_day(table, key) for key, day in reversed(table.days.items()) if day.cut_short and key in shown]
    if not dates:
        return []
    which = f" of {listed(dates)}" if table.relation.dated else ""
    return [
        f"The source has only part of the {table.side}{which}, so the whole stays as it was kept. If the source is "
        f"right, run {command_to_forget(table, dates[0])}"
        + (", and the same for the others." if len(dates) > 1 else ".")
    ]


def kept_beyond(merged: Merged, shown: pa.Table) -> list[str]:
    gone = int(np.sum(merged.census["n"])) - (pc.sum(shown["n"]).as_py() or 0)
    what = "rows of forecasts" if "item" in merged.table.relation.types else "forecasts"
    return [f"{gone:,} {what} that the source no longer has are kept."] if gone > 0 else []


def kept_of_series(merged: Merged, shown: pa.Table) -> list[str]:
    table = merged.table
    days = [key for key, day in table.days.items() if day.shown is not None and not day.cut_short]
    days = np.intersect1d(days, days_in(table, shown)).tolist()
    kept, now = (int(np.sum(on_days(table, each, days)["filled"])) for each in (merged.census, shown))
    if kept <= now:
        return []
    return [
        f"{kept - now:,} actuals of series that the source has lost on several days are kept. If the source is right, "
        "remove them with `scorecast forget --side actuals --series ID`."
    ]
