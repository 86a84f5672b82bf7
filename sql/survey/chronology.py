"""When things are: the calendar, the periods that have actuals, and which of them are over."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...metrics.findings import Note, NoteKind
from ...metrics.kernels.compiled import Ints
from ..calendar.dating import Dating, date_inputs
from ..calendar.periods import Calendar
from ..calendar.slots import Slots, find_slots
from ..calendar.timeline import Timeline, build_timeline
from ..errors import InputError, NothingToScore
from ..reading.inputs import Reading
from ..specs import Inputs
from .census import Census


@dataclass(frozen=True, kw_only=True)
class Chronology:
    dating: Dating
    timeline: Timeline
    outcome_dates: dict[str, pa.Table]
    """For the actuals and the stock: each `date` as the source has it, with its `filled` rows and `period`."""
    last_over: int
    """The newest period that has ended."""

    @property
    def calendar(self) -> Calendar:
        return self.dating.calendar

    def periods_of(self, groups: pa.Table) -> Ints:
        return self.calendar.index(replace(self.dating.dates, values=groups["date"]).stamp_of_each)

    def slots_of(self, groups: pa.Table) -> tuple[Slots, Ints]:
        """Also each group's slot."""
        dates = replace(self.dating.dates, values=groups["date"])
        origins = replace(self.dating.origins, values=groups["origin"])
        return find_slots(self.calendar, dates, origins, self.timeline, self.last_over)

    def stalled_feeds(self, slots: Slots) -> list[Note]:
        """Either side that lags the other by over a week, which matters to a report that reaches its last `period`."""
        calendar, newest = self.calendar, self.timeline.newest
        seen = calendar.origins(slots.origin[slots.has_origin])[1].max(initial=newest)
        lags = {
            NoteKind.FORECASTS_STOPPED: (int(slots.period[-1]), newest),
            NoteKind.ACTUALS_STOPPED: (newest, int(seen)),
        }
        return [
            Note(kind=kind, what=calendar.name(last), n=other - last, period=last)
            for kind, (last, other) in lags.items()
            if other - last > calendar.week
        ]

    def why_nothing_is_due(self, reading: Reading, slots: Slots) -> str:
        name, timeline = self.calendar.name, self.timeline
        if not timeline.reasons.size:
            return holds_nothing(reading.actuals.label, "actuals")
        first, last = slots.period[[0, -1]].tolist()
        return (
            f"The dates differ: no finished period has both. {reading.forecasts.label} has forecasts from "
            f"{name(first)} to {name(last)}, and {reading.actuals.label} has actuals from {name(timeline.first)} "
            f"to {name(timeline.newest)}."
        )


def holds_nothing(label: str, side: str) -> str:
    return f"{label} holds no {side}. Check the source, and any `where`."


def date_census(reading: Reading, inputs: Inputs, census: Census) -> Chronology:
    if not len(census.groups):
        raise NothingToScore(holds_nothing(reading.forecasts.label, "forecasts"))
    dating = date_inputs(reading, inputs, census.groups, census.by_date)
    calendar = dating.calendar
    stamps = {side: found.stamp_of_each for side, found in dating.outcomes.items()}
    together = pa.concat_tables([table.drop_columns("date") for table in census.by_date.values()])
    timeline = build_timeline(
        calendar,
        np.concatenate(list(stamps.values())),
        *(together[name].to_numpy() for name in ("filled", "digest", "negatives", "sold")),
        finer=dating.finer_steps["actuals"],
        absent_is_zero=inputs.actuals.absent_rows == "zero",
    )
    chronology = Chronology(
        dating=dating,
        timeline=timeline,
        outcome_dates={
            side: table.select(["date", "filled"]).append_column("period", [calendar.index(stamps[side])])
            for side, table in census.by_date.items()
        },
        last_over=calendar.last_over_by(dating.now) if calendar.has_dates else timeline.newest,
    )
    if reading.stock and "stock" in reading.stock.types and not dating.lists_stock_outs:
        stocked = calendar.index(stamps["stock"])
        _require_stock(reading.stock.label, calendar, stocked, chronology.slots_of(census.groups)[0])
    return chronology


def _require_stock(label: str, calendar: Calendar, stocked: Ints, slots: Slots) -> None:
    scored = slots.period[slots.reason == 0]
    if scored.size and stocked.size and not np.isin(scored, stocked).any():
        first, last, start, end = (calendar.name(int(f(each))) for each in (stocked, scored) for f in (np.min, np.max))
        raise InputError(
            f"The dates differ: {label} runs from {first} to {last}, and has none of the target dates, "
            f"which run from {start} to {end}. Give the stock of those dates, or leave it out."
        )
