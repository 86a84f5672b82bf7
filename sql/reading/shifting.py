"""Counts periods from dates, before the inputs have one calendar."""

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Ints
from ..calendar.fitting import calendar_shown
from ..calendar.periods import Calendar
from ..calendar.spec import Label
from ..calendar.stamps import stamps_of, zone_of_labels


def wall_clock(values: pa.ChunkedArray, zone: str) -> Ints:
    return stamps_of(values, zone_of_labels(values, zone))


def calendar_of(values: pa.ChunkedArray, grain: str | None, zone: str, label: Label | None = None) -> Calendar | None:
    """The calendar of these dates alone, of a given grain or of the one that they show."""
    if pa.types.is_integer(values.type):
        return Calendar("integer") if len(values) else None
    return calendar_shown(np.unique(wall_clock(values, zone)), None if grain == "integer" else grain, label)


def moved(calendar: Calendar, values: pa.ChunkedArray, periods: Ints, zone: str) -> pa.Array:
    """The date that lies so many periods after each value, which may fall anywhere in its own."""
    if calendar.has_times:
        # In UTC, so that no hour is lost or doubled when the clocks change.
        stamps = stamps_of(values, "UTC") + periods * calendar.seconds
        return pa.array(stamps * 1_000_000, pa.timestamp("us", getattr(values.type, "tz", None)))
    counted_from, _ = calendar.origins(wall_clock(values, zone))
    return calendar.values(calendar.stamp(counted_from + periods))
