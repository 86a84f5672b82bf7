"""The leaderboards and their breakdowns."""

from .records import Date, Measured, Number, Record


class ModelScores(Measured):
    model: str
    segment: str
    n: int


class Score(ModelScores):
    finite_cross_entropy: Number
    actual: Number
    estimated: list[str]


class Apart(ModelScores):
    """A model that is not ranked, against the leader on the forecasts that the two share."""

    reference_score: Number
    skill: Number
    against: str
    estimated: list[str]


class BaselineGain(Record):
    model: str
    segment: str
    n: int
    score: Number
    baseline_score: Number
    skill: Number
    bare: bool = False
    """Whether the baseline met it without a spread, as the model has none of its own."""


class ValueAdded(Record):
    """One step against the step before, on the forecasts that both made. Skills are by the ranking metric."""

    segment: str
    model: str
    against: str
    n: int
    changed: Number
    """The share of the numbers that it changed."""
    skill: Number
    raised_n: int
    raised: Number
    raised_skill: Number
    lowered_n: int
    lowered: Number
    lowered_skill: Number
    score: Number
    reference_score: Number


class BestAttainable(Measured):
    segment: str


class Calibration(Record):
    model: str
    segment: str
    pit: list[float]


class ByHorizon(Measured):
    model: str
    segment: str
    horizon: int
    n: int
    horizons: int
    """How many share this point, which is named by its last."""


class ByDate(ModelScores):
    date: Date
    periods: int
    """How many share this point, which is named by its last."""


class ByRate(Measured):
    rate: float
    model: str
    n: int


class ByStock(Measured):
    value: str
    model: str
    segment: str
    n: int


class BySlice(Measured):
    slice: str
    value: str
    model: str
    segment: str
    n: int
