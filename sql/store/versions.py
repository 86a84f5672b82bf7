"""`origin = "seen"`: each version of a table that is overwritten in place is dated by the run that first sees it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..calendar.periods import Moment
from ..errors import InputError
from ..reading.inputs import Reading
from ..session import Sql
from ..specs import Inputs
from ..survey.census import Census
from ..survey.chronology import date_census
from .kept import KeptFiles, days_in
from .meanings import Match
from .ticks import as_dates, as_ticks


def dated_version(
    files: KeptFiles, match: Match, reading: Reading, inputs: Inputs, actuals: pa.Table, as_of: Moment | None
) -> Match | None:
    """The source's forecasts with this run's origin, or no rows if they are no new version.

    None if all their periods are over. `actuals` is a census.
    """
    if not len(match.shown):
        return match
    if not match.rows.dated:
        raise InputError(f'origin = "seen" needs target dates, and {match.rows.label} has no `date` column.')
    session, types = files.session, match.rows.types
    groups = as_dates(pa.concat_tables([match.shown, match.kept]), types)
    chronology = date_census(replace(reading, stock=None), inputs, Census(groups, {"actuals": actuals}))
    calendar = chronology.calendar
    last_over = chronology.last_over if as_of is None else min(chronology.last_over, calendar.last_over_by(as_of))
    if not calendar.has_dates and as_of is not None:
        last_over = calendar.last_dated_until(as_of)
    origin = calendar.values(calendar.stamp(np.array([last_over])))
    if calendar.has_times and chronology.dating.dates.zoned:
        origin = pc.assume_timezone(origin, chronology.dating.dates.zone, ambiguous="earliest", nonexistent="latest")
    kind = types["date"] if calendar.has_times or not calendar.has_dates else "DATE"
    table = match.table.model_copy(update={"relation": replace(match.table.relation, types=types | {"origin": kind})})

    ahead = match.shown.filter(chronology.periods_of(as_dates(match.shown, types)) > last_over)
    if not len(ahead):
        return None
    dates = session.register(as_dates(ahead.select(["date"]), types))

    def version(relation: str, origin: pa.Array, stamps: bool) -> str:
        parts = {"origin": origin[0].as_py(), "origin_type": Sql(kind), "dates": dates}
        return session.define("store/version", relation=relation, stamps=stamps, **parts)

    rows = replace(table.relation, name=version(match.rows.name, origin, True))
    if (newest := pc.max(match.kept["origin"]).as_py()) is not None:
        last = as_dates(pa.table({"origin": [newest]}), table.relation.types)["origin"].combine_chunks()
        kept = version(files.rows(table, days_in(table, ahead).tolist()).name, last, False)
        columns = [name for name in types if name != "origin"]
        (found,) = session.rows("store/differs", source=rows.name, kept=kept, columns=columns, key=None)
        # An earlier `--as-of` cannot know today's table, and must not replace the version of its own day.
        is_past = as_ticks(pa.table({"origin": origin}))["origin"][0].as_py() < newest
        if is_past or not found["differs"]:
            return replace(match, table=table, rows=rows, shown=match.shown[:0])
    return replace(match, table=table, rows=rows, shown=files.count(table, rows))
