"""The single outcomes and series that stand out."""

import math
from typing import Literal

from .records import Date, Number, Record


class Surprise(Record):
    model: str
    kind: Literal["impossible", "unlikely", "missed"]
    """A `missed` forecast was certain of one value, so it has no tail to lie in."""
    series_id: str
    horizon: int | None
    actual: Number
    median: Number
    mean: Number
    rps: Number
    cross_entropy: Number
    date: Date
    origin: Date = None
    chance: Number = math.nan
    """Of an outcome at least this far out on its side. Quantiles and samples give only an upper bound."""
    is_newest: bool = False
    """Whether it happened in the window's last period."""


class CostlySeries(Record):
    model: str
    series_id: str
    n: int
    actual: Number
    cost: Number
    """The sum of its errors in units, times its weight if there are weights."""
    share: Number
    bias: Number
