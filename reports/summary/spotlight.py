"""The single outcomes and series that stand out."""

from typing import Literal

from .records import Date, Number, Record


class Surprise(Record):
    model: str
    kind: Literal["impossible", "unlikely", "missed"]
    series_id: str
    horizon: int | None
    actual: Number
    median: Number
    mean: Number
    rps: Number
    cross_entropy: Number
    date: Date


class CostlySeries(Record):
    model: str
    series_id: str
    n: int
    actual: Number
    cost: Number
    share: Number
    bias: Number
