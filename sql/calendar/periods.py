"""Periods as consecutive integers."""

import datetime
import math
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Flags, Ints
from ..errors import InputError
from . import fiscal
from .spec import Label
from .stamps import month_starts, months_of
from .steps import DAY, MINUTE, WEEK, Step, step_named

WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")
"""By days since 1970, modulo 7."""
Moment = int | datetime.date
WINDOW_SECONDS = 13 * WEEK
WINDOW_PERIODS = 12
"""A quarter of a year is recent, and fewer periods than this are too few to average."""


@dataclass(frozen=True)
class Calendar:
    grain: str
    """The name of a step, or `fiscal period`, `integer` or `single`."""
    anchor: int = 0
    """Where periods are dated: seconds or days since 1970, modulo the step; or the day of the month, 0 for its last.

    For fiscal periods, the index of the first of `starts`.
    """
    label: Label = "start"
    shift: int = 0
    """For steps of several months: the month that dates a period, since 1970 and modulo the step."""
    starts: tuple[int, ...] = ()
    """The first days of the fiscal periods that the data shows."""
    zone: str | None = field(default=None, compare=False)
    """For times that are counted in UTC: the business's zone, whose days they add up to."""

    @property
    def step(self) -> Step | None:
        return step_named(self.grain)

    @property
    def has_dates(self) -> bool:
        return self.grain not in ("integer", "single")

    @property
    def seconds(self) -> int:
        """A period's usual length, or 1 where periods are not dates."""
        if self.starts:
            return fiscal.usual_seconds(np.array(self.starts))
        return self.step.seconds if self.step else 1

    @property
    def has_times(self) -> bool:
        return self.step is not None and self.step.unit == "minute"

    @property
    def counts_months(self) -> bool:
        return self.step is not None and self.step.unit == "month"

    @property
    def counts_days(self) -> bool:
        """Whether a period is several days long, so that its date may be its first or its last."""
        return self.seconds > DAY and not self.has_times and not self.counts_months

    @property
    def window(self) -> int:
        """The periods that a report covers, and that a rate looks back on."""
        return max(WINDOW_SECONDS // self.seconds, WINDOW_PERIODS) if self.has_dates else WINDOW_PERIODS

    @property
    def week(self) -> int:
        """The periods in a week, at least 1."""
        return max(WEEK // self.seconds, 1) if self.has_dates else 1

    @property
    def part_length(self) -> int:
        """The periods that share a part of the store."""
        return math.ceil(DAY / self.seconds) if self.has_dates else 1

    def same_periods(self, other: "Calendar") -> bool:
        """Whether an index means the same in both. A fiscal calendar learns more dates as they come."""
        if not (self.starts and other.starts):
            return self == other
        shared = np.intersect1d(self.starts, other.starts) * DAY
        alike = replace(self, anchor=other.anchor, starts=other.starts) == other and self.seconds == other.seconds
        return alike and np.array_equal(self.index(shared), other.index(shared))

    def _first_unit(self, dated: int, step: Step) -> int:
        """The day or month in which period 0 begins, given the one that dates it."""
        return dated - (step.count - 1 if self.label == "end" else 0)

    def index(self, stamps: Ints) -> Ints:
        """The period that holds each stamp."""
        step = self.step
        if self.starts:
            return fiscal.places_of(np.array(self.starts), stamps // DAY) + self.anchor
        if step is None:
            return np.zeros_like(stamps) if self.grain == "single" else stamps.copy()
        if step.unit == "month":
            return (months_of(stamps) - self._first_unit(self.shift, step)) // step.count
        if step.unit == "day":
            return (stamps // DAY - self._first_unit(self.anchor, step)) // step.count
        return (stamps - self.anchor) // step.seconds

    def start(self, periods: Ints) -> Ints:
        step = self.step
        if self.starts:
            return fiscal.first_days(np.array(self.starts), periods - self.anchor) * DAY
        if step is None:
            return periods
        if step.unit == "month":
            return month_starts(periods * step.count + self._first_unit(self.shift, step))
        if step.unit == "day":
            return (periods * step.count + self._first_unit(self.anchor, step)) * DAY
        return periods * step.seconds + self.anchor

    def stamp(self, periods: Ints) -> Ints:
        """The stamp that names each period."""
        if self.step and self.counts_months:
            months = periods * self.step.count + self.shift
            last = month_starts(months + 1) - DAY
            return np.minimum(month_starts(months) + (self.anchor - 1) * DAY, last) if self.anchor else last
        return self.start(periods + 1) - DAY if self.counts_days and self.label == "end" else self.start(periods)

    def dates_periods(self, stamps: Ints) -> bool:
        """Whether each stamp falls on the day that names its period."""
        return bool((self.stamp(self.index(stamps)) // DAY == stamps // DAY).all())

    def origins(self, stamps: Ints) -> tuple[Ints, Ints]:
        """For each origin, the period that horizons count from and the last period that was over."""
        periods = self.index(stamps)
        if not self.has_dates:
            return periods, periods
        if self.counts_days:
            periods = periods - (self.stamp(periods) > stamps)
        # A bare date stands for its whole day, and 23:59 for the day's end.
        until = stamps + np.where((stamps % DAY == 0) & (not self.has_times), DAY, MINUTE)
        over = (stamps == self.stamp(periods)) | (self.start(periods + 1) <= until)
        return periods, np.where(over, periods, periods - 1)

    def rows_in(self, periods: Ints, row_seconds: int) -> Ints:
        """How many finer rows make up each period, by the wall clock."""
        return np.rint((self.start(periods + 1) - self.start(periods)) / row_seconds).astype(np.int64)

    def covered(self, first: int, last: int, row_seconds: int) -> tuple[int, int]:
        """From when until when finer rows run, by the stamps of the first and the last, in whole days."""
        if row_seconds <= DAY:
            return first // DAY * DAY, (last // DAY + 1) * DAY
        periods = self.index(np.array([first, last]))
        begins, ends = self.start(periods), self.start(periods + 1)
        if self.counts_months:
            months = round(row_seconds / self.seconds * (self.step.count if self.step else 1))
            opens = months_of(np.array([first]))[0] - months_of(begins)[0] < months
            closes = months_of(ends)[1] - months_of(np.array([last]))[0] <= months
        else:
            opens, closes = first - begins[0] < row_seconds, ends[1] - last <= row_seconds
        return int(begins[0] if opens else first), int(ends[1] if closes else last)

    def _seconds(self, moment: Moment) -> tuple[int, int]:
        """When a date, time or integer period begins and ends."""
        if self.grain == "single":
            raise InputError(f"{moment} cannot select anything, as the data has no dates.")
        if isinstance(moment, int) == self.has_dates:
            wanted = "dates, as in 2025-01-31" if self.has_dates else "integers"
            raise InputError(f"{moment} does not fit the data, whose periods are {wanted}.")
        if isinstance(moment, int):
            return moment, moment + 1
        if isinstance(moment, datetime.datetime):
            seconds = int(moment.replace(tzinfo=datetime.UTC).timestamp())
            return seconds, seconds + 1
        seconds = (moment - datetime.date(1970, 1, 1)).days * DAY
        return seconds, seconds + DAY

    def first_dated_from(self, moment: Moment) -> int:
        return self._last_dated_before(self._seconds(moment)[0]) + 1

    def last_dated_until(self, moment: Moment) -> int:
        return self._last_dated_before(self._seconds(moment)[1])

    def _last_dated_before(self, stamp: int) -> int:
        period = self.index(np.array([stamp]))
        return int(period[0] - (self.stamp(period)[0] >= stamp))

    def last_over_by(self, moment: Moment) -> int:
        return int(self.index(np.array([self._seconds(moment)[1]]))[0]) - 1

    def values(self, stamps: Ints, absent: Flags | None = None) -> pa.Array:
        """Stamps in the type that users expect of a `date` column."""
        if not self.has_dates:
            return pa.array(stamps, mask=absent)
        times = pa.array(stamps * 1_000_000, pa.timestamp("us"), mask=absent)
        return times if self.has_times else times.cast(pa.date32())

    def name(self, period: int) -> str | int | None:
        if not self.has_dates:
            return period if self.grain == "integer" else None
        stamp = self.stamp(np.array([period])).astype("datetime64[s]")[0]
        return str(np.datetime_as_string(stamp, "m" if self.has_times else "D"))
