"""A lead and its interval, against a tie."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..text.figures import share

Interval = tuple[float, float] | None
_WIDEST = 1.0
"""A lead cannot exceed 100%. An interval that reaches further below zero fades out at the edge."""


@dataclass(frozen=True, kw_only=True)
class LeadBar:
    """Places are in percent of the bar's width."""

    tie: float
    lead: float
    low: float
    high: float
    is_cut: bool
    label: str
    colour: str


def lead_bar(lead: float, interval: Interval, others: Iterable[Interval], colour: str) -> LeadBar | None:
    """On a scale that also holds the `others`, so that bars can be compared."""
    ends = [0, *(max(end, -_WIDEST) for each in (interval, *others) for end in each or ())]
    low, high = min(ends), max(ends)
    if not interval or low == high or math.isnan(lead):
        return None

    def place(value: float) -> float:
        return round(100 * (min(max(value, low), high) - low) / (high - low), 1)

    return LeadBar(
        tie=place(0),
        lead=place(lead),
        low=place(interval[0]),
        high=place(interval[1]),
        is_cut=interval[0] < low,
        label=share(lead, signed=True),
        colour=colour,
    )
