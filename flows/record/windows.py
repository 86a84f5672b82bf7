"""Which dates a command asks for, and where they lie among the kept inputs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from ...metrics.kernels.compiled import Ints
from ...sql.calendar.periods import WEEKDAYS, Calendar, Moment
from ...sql.calendar.spec import parse_moment
from ...sql.calendar.timeline import Reason
from ...sql.errors import InputError, NothingToScore
from ...sql.store.kept_inputs import KeptInputs
from ...sql.survey.chronology import Chronology
from ..settings import Settings

Every = Literal["day", "week", "month"]
ENDLESS = 1 << 40


@dataclass(frozen=True)
class Window:
    """Target dates, both ends included. With no start, it has the length that the settings give."""

    start: Moment | None = None
    end: Moment | None = None

    @classmethod
    def parse(cls, start: str | None, end: str | None) -> Self:
        try:
            return cls(*(None if text is None else parse_moment(text) for text in (start, end)))
        except ValueError as error:
            raise InputError(f"{error}.") from None

    def periods(self, calendar: Calendar) -> tuple[int, int]:
        first = -ENDLESS if self.start is None else calendar.first_dated_from(self.start)
        last = ENDLESS if self.end is None else calendar.last_dated_until(self.end)
        if first > last:
            raise InputError(f"No period is dated from {self.start} to {self.end}. Check their order.")
        return first, last


@dataclass(frozen=True)
class Request:
    """A run where `window` is open, else a backfill of it."""

    window: Window = field(default_factory=Window)
    as_of: Moment | None = None
    every: Every | None = None
    cap: tuple[Calendar, int] | None = None
    """The newest period that is known to have a score."""
    reads_sources: bool = True

    @classmethod
    def of_run(cls, as_of: str | None = None) -> Self:
        return cls(as_of=Window.parse(None, as_of).end)

    @property
    def is_run(self) -> bool:
        return self.window == Window()

    def periods(self, calendar: Calendar) -> tuple[int, int]:
        first, last = self.window.periods(calendar)
        if self.cap and self.cap[0].same_periods(calendar) and self.cap[1] >= first:
            last = min(last, self.cap[1])
        return first, last if self.as_of is None else min(last, calendar.last_over_by(self.as_of))


def usual_length(settings: Settings, calendar: Calendar) -> int:
    """In periods."""
    window = settings.report.window
    return ENDLESS if window == "all" else window or calendar.window


def ending_at(last: int, settings: Settings, request: Request, calendar: Calendar) -> range:
    given = request.window.start is not None
    return range(request.periods(calendar)[0] if given else last - usual_length(settings, calendar) + 1, last + 1)


def past_windows(settings: Settings, request: Request, calendar: Calendar, scored: list[int]) -> list[Window]:
    """The usual window that ends with the last scored period of each day, week or month, within the request."""
    if not request.every or not scored:
        return []
    periods = np.array(scored)
    spells = Calendar(request.every, WEEKDAYS.index("Monday")).index(calendar.stamp(periods))
    ends = periods[np.append(np.diff(spells) > 0, True)]
    starts = np.maximum(ends - usual_length(settings, calendar) + 1, request.periods(calendar)[0])
    firsts, lasts = (calendar.values(calendar.stamp(each)).to_pylist() for each in (starts, ends))
    return [Window(first, last) for first, last in zip(firsts, lasts, strict=True)]


@dataclass(frozen=True, kw_only=True)
class Frame:
    """A window among the kept forecasts."""

    chronology: Chronology
    models: set[str]
    periods: range
    keys: Ints
    """The part of each kept group."""
    due: Ints
    """The parts within the request whose actuals should have come."""


def part_keys(periods: range, calendar: Calendar) -> range:
    return range(periods.start // calendar.part_length, (periods.stop - 1) // calendar.part_length + 1)


def find_frame(
    kept: KeptInputs, settings: Settings, request: Request, inherited: Callable[[Calendar], list[int]]
) -> Frame:
    """The periods depend on the window's models, and the window on the periods, so it starts from the newest days.

    `inherited` gives the periods that have scores but no kept inputs.
    """
    names = np.asarray(kept.groups["model"])
    models = _newest_models(kept, settings, request)
    while True:
        chronology = kept.chronology(models)
        calendar, periods = chronology.calendar, chronology.periods_of(kept.groups)
        first, last = request.periods(calendar)
        over = min(last, chronology.timeline.newest, chronology.last_over)
        due = np.unique(periods[(periods >= first) & (periods <= over)]) if chronology.timeline.reasons.size else None
        if due is None or not due.size:
            slots = chronology.slots_of(kept.of_models(models))[0]
            why = chronology.why_nothing_is_due(kept.outcomes, slots)
            raise NothingToScore(why if slots.reason.all() else "No forecast in these dates has an actual.")
        known = due[chronology.timeline.reason_at(due) == Reason.SCORED].tolist()
        known += [period for period in inherited(calendar) if first <= period <= last]
        window = ending_at(max(known, default=int(due[-1])), settings, request, calendar)
        inside = {*names[(periods >= window.start) & (periods < window.stop)]}
        if inside <= models:
            keys = periods // calendar.part_length
            due_keys = np.unique(due // calendar.part_length)
            return Frame(chronology=chronology, models=models, periods=window, keys=keys, due=due_keys)
        models |= inside


def _newest_models(kept: KeptInputs, settings: Settings, request: Request) -> set[str]:
    """Those that the window holds even if its periods are as short as days. All, if it holds none."""
    calendar, days = kept.calendar_of_days, kept.days(kept.forecasts, kept.groups)
    actuals = kept.by_date["actuals"]
    sold = kept.days(kept.tables["actuals"], actuals)[np.asarray(actuals["filled"]) > 0]
    ends = [calendar.last_dated_until(end) for end in (request.window.end, request.as_of) if end is not None]
    last = days[days <= min([sold.max(initial=-ENDLESS), *ends])].max(initial=-ENDLESS)
    start = request.window.start
    first = last - usual_length(settings, calendar) + 1 if start is None else calendar.last_dated_until(start)
    names = np.asarray(kept.groups["model"])
    return {*names[(days >= first) & (days <= last)]} or {*names}
