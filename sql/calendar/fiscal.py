"""Periods of uneven length, as in a 4-4-5 calendar, which are the sequence of their own dates."""

import numpy as np

from ...metrics.kernels.compiled import Ints
from .steps import DAY, YEAR

_CYCLE = 3
"""Lengths repeat after this many periods, as 4, 4 and 5 weeks do."""
_MOST_UNEVEN = 1.4
"""The longest period over the shortest: 5 weeks to 4, or 11 days to 8 where months are cut in three."""


def without_holes(days: Ints) -> Ints:
    """Distinct, rising days, with those added that periods without any row would have had."""
    gaps = np.diff(days)
    pieces = gaps // gaps.min()
    inner = [day + gap * np.arange(count) // count for day, gap, count in zip(days, gaps, pieces, strict=False)]
    return np.concatenate([*inner, days[-1:]])


def are_uneven_periods(days: Ints) -> bool:
    """Whether they are over a week apart, by about the same each time but not quite."""
    if days.size < _CYCLE or np.diff(days).min() <= 7:
        return False
    lengths = np.diff(without_holes(days))
    return bool(lengths.min() < lengths.max() <= _MOST_UNEVEN * lengths.min())


def usual_seconds(starts: Ints) -> int:
    lengths = np.diff(starts)
    in_a_year = max(round(YEAR / DAY / lengths.mean()), 1)
    # A few months around a 53rd week are longer than a year's are.
    return YEAR // (max(in_a_year, 12) if lengths.min() == 28 else in_a_year)


def first_index(starts: Ints) -> int:
    """Periods count from 1970 by their usual length, so that an index stays put as dates come and go."""
    return round(np.median(starts * DAY / usual_seconds(starts) - np.arange(starts.size)))


def _cycle(starts: Ints) -> Ints:
    """The usual days from the start of a cycle to the start of each of its periods, and of the next cycle."""
    lengths = np.diff(starts)
    usual = [min(lengths[place::_CYCLE], default=lengths.min()) for place in range(_CYCLE)]
    return np.cumsum([0, *usual])


def first_days(starts: Ints, places: Ints) -> Ints:
    """By each period's place among `starts`. Beyond those, the usual lengths repeat."""
    cycle = _cycle(starts)

    def by_cycles(place: Ints) -> Ints:
        days: Ints = place // _CYCLE * cycle[-1] + cycle[place % _CYCLE]
        return days

    nearest = np.clip(places, 0, starts.size - 1)
    return starts[nearest] + by_cycles(places) - by_cycles(nearest)


def places_of(starts: Ints, days: Ints) -> Ints:
    """The inverse of `first_days`."""
    if not days.size:
        return days
    beyond = max(starts[0] - days.min(), days.max() - starts[-1], 0) // np.diff(starts).min() + 1
    places = np.arange(-beyond, starts.size + beyond)
    return places[np.searchsorted(first_days(starts, places), days, "right") - 1]
