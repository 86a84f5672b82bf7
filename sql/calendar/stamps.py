"""Dates and times as seconds on a wall clock, and the steps that they show."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Ints
from ..errors import InputError
from .steps import DAY, HOUR, MINUTE, Step, step_lasting, step_named

_YEAR_10000 = 253_402_300_800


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


def utc_to_local(stamps: Ints, zone: str | None) -> Ints:
    return stamps_of(pa.array(stamps, pa.timestamp("s", "UTC")), zone) if zone else stamps


def local_to_utc(stamps: Ints, zone: str | None) -> Ints:
    if not zone:
        return stamps
    times = pc.assume_timezone(pa.array(stamps, pa.timestamp("s")), zone, ambiguous="earliest", nonexistent="latest")
    return stamps_of(times, "UTC")


def zone_of_labels(values: pa.ChunkedArray, zone: str) -> str:
    """Times that are all midnight in UTC are dates, which no zone may move to the day before."""
    return zone if (stamps_of(pc.unique(values), "UTC") % DAY).any() else "UTC"


def months_of(stamps: Ints) -> Ints:
    return stamps.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)


def month_starts(months: Ints) -> Ints:
    return months.astype("datetime64[M]").astype("datetime64[s]").astype(np.int64)


def day_of_month(stamps: Ints) -> int | None:
    """The day of the month that all share, with 0 for the last, or None."""
    days, months = stamps // DAY, months_of(stamps)
    if (days + 1 == month_starts(months + 1) // DAY).all():
        return 0
    shared = np.unique(days - month_starts(months) // DAY)
    return int(shared[0]) + 1 if shared.size == 1 else None


def grain_of(stamps: Ints) -> str | None:
    """The coarsest of hour, day, week and month on which these dates lie. None for a single date."""
    distinct = np.unique(stamps)
    days = np.unique(distinct // DAY)
    if distinct.size < 2:
        return None
    if days.size < distinct.size:
        return "hour"
    if day_of_month(distinct) is not None:
        return "month"
    return "week" if not (np.diff(days) % 7).any() else "day"


def plain_step(stamps: Ints) -> Step | None:
    """As `grain_of`, but dates that are not whole hours apart may show a step of minutes."""
    grain = grain_of(stamps)
    if grain != "hour":
        return step_named(grain) if grain else None
    distinct = np.unique(stamps)
    shared = int(np.gcd.reduce(np.diff(distinct)))
    is_regular = shared % MINUTE == 0 and shared == np.diff(distinct).min()
    if shared % HOUR and (is_regular or np.unique(distinct // HOUR).size < distinct.size):
        return step_lasting(shared if is_regular else MINUTE)
    return step_lasting(HOUR)


def step_of(stamps: Ints) -> Step | None:
    """Also a multiple of the plain step, if every gap is a multiple of the shortest and that is no accident."""
    plain = plain_step(stamps)
    if plain is None:
        return None
    distinct = np.unique(stamps)
    gaps = np.diff(months_of(distinct) if plain.unit == "month" else distinct // plain.seconds)
    times = max(int(gaps.min()), 1)
    is_shown = gaps.size > 1 or (plain.unit == "month" and times % 3 == 0)
    if not is_shown or (gaps % times).any():
        return plain
    return Step("month", times) if plain.unit == "month" else step_lasting(times * plain.seconds)
