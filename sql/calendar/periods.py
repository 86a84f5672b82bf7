"""Periods as consecutive integers, and how they are told from the dates in the data."""

import datetime
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Flags, Ints
from ..errors import InputError
from .spec import Grain

HOUR, DAY = 3600, 86_400
FINE_TO_COARSE = ("hour", "day", "week", "month")
WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")
"""By days since 1970, modulo 7."""
Moment = int | datetime.date
_SECONDS = {"hour": HOUR, "day": DAY}
_USUAL_WINDOW = {"hour": 91 * 24, "day": 91, "week": 13}
_YEAR_10000 = 253_402_300_800
_WEEK = {"hour": 7 * 24, "day": 7}


def stamps_of(values: pa.ChunkedArray | pa.Array, zone: str) -> Ints:
    """Seconds on the wall clock of `zone`, or the integers themselves. Null becomes 0."""
    if pa.types.is_integer(values.type):
        return np.asarray(pc.fill_null(values, 0), dtype=np.int64)
    if getattr(values.type, "tz", None):
        values = pc.local_timestamp(values.cast(pa.timestamp("us", zone)))
    seconds = pc.fill_null(values.cast(pa.timestamp("s"), safe=False).cast(pa.int64()), 0)
    stamps: Ints = np.array(seconds)
    if (np.abs(stamps) > _YEAR_10000).any():
        raise InputError("A date or origin is infinite or beyond the year 9999. Leave such rows out with `where`.")
    return stamps


def zone_of_labels(values: pa.ChunkedArray, zone: str) -> str:
    """Times that are all midnight in UTC are dates, which no zone may move to the day before."""
    return zone if (stamps_of(values, "UTC") % DAY).any() else "UTC"


def _months(stamps: Ints) -> Ints:
    return stamps.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)


def _month_starts(months: Ints) -> Ints:
    return months.astype("datetime64[M]").astype("datetime64[s]").astype(np.int64)


def day_of_month(stamps: Ints) -> int | None:
    """The day of the month that all share, with 0 for the last, or None."""
    days, months = stamps // DAY, _months(stamps)
    if (days + 1 == _month_starts(months + 1) // DAY).all():
        return 0
    shared = np.unique(days - _month_starts(months) // DAY)
    return int(shared[0]) + 1 if shared.size == 1 else None


def grain_of(stamps: Ints) -> Grain | None:
    """The coarsest period that gives each of these dates its own. None for a single date."""
    distinct = np.unique(stamps)
    days = np.unique(distinct // DAY)
    if distinct.size < 2:
        return None
    if days.size < distinct.size:
        return "hour"
    if day_of_month(distinct) is not None:
        return "month"
    return "week" if not (np.diff(days) % 7).any() else "day"


@dataclass(frozen=True)
class Calendar:
    grain: Grain | Literal["single"]
    anchor: int = 0
    """The day that dates a week, as an index of WEEKDAYS, or a month, with 0 for its last.

    For hours, the seconds past the hour at which they begin, as India's do in UTC.
    """
    label: Literal["start", "end"] = "start"

    @property
    def has_dates(self) -> bool:
        return self.grain in FINE_TO_COARSE

    @property
    def window(self) -> int:
        """91 days, or 12 periods where that is longer or periods are not dates."""
        return _USUAL_WINDOW.get(self.grain, 12)

    @property
    def week(self) -> int:
        """The periods in a week, at least 1."""
        return _WEEK.get(self.grain, 1)

    @property
    def part_length(self) -> int:
        """The periods that share a part of the store."""
        return 24 if self.grain == "hour" else 1

    @property
    def _first_day(self) -> int:
        return self.anchor - 6 * (self.label == "end")

    def index(self, stamps: Ints) -> Ints:
        """The period that holds each stamp."""
        if self.grain == "month":
            return _months(stamps)
        if self.grain == "week":
            return (stamps // DAY - self._first_day) // 7
        return (stamps - self.anchor) // _SECONDS.get(self.grain, 1) * (self.grain != "single")

    def start(self, periods: Ints) -> Ints:
        if self.grain == "month":
            return _month_starts(periods)
        if self.grain == "week":
            return (periods * 7 + self._first_day) * DAY
        return periods * _SECONDS.get(self.grain, 1) + self.anchor

    def stamp(self, periods: Ints) -> Ints:
        """The stamp that names each period."""
        if self.grain == "month":
            last = self.start(periods + 1) - DAY
            return np.minimum(self.start(periods) + (self.anchor - 1) * DAY, last) if self.anchor else last
        return self.start(periods) + 6 * DAY * (self.grain == "week" and self.label == "end")

    def origins(self, stamps: Ints) -> tuple[Ints, Ints]:
        """For each origin, the period that horizons count from and the last period that was over."""
        periods = self.index(stamps)
        if not self.has_dates:
            return periods, periods
        if self.grain == "week":
            periods = periods - (self.stamp(periods) > stamps)
        # A bare date stands for its whole day, and 23:59 for the day's end.
        until = stamps + np.where((stamps % DAY == 0) & (self.grain != "hour"), DAY, 60)
        over = (stamps == self.stamp(periods)) | (self.start(periods + 1) <= until)
        return periods, np.where(over, periods, periods - 1)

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
        return times if self.grain == "hour" else times.cast(pa.date32())

    def name(self, period: int) -> str | int | None:
        if not self.has_dates:
            return period if self.grain == "integer" else None
        stamp = self.stamp(np.array([period])).astype("datetime64[s]")[0]
        return str(np.datetime_as_string(stamp, "m" if self.grain == "hour" else "D"))
