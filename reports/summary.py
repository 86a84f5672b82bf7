"""The summary of an evaluation, as typed records. `as_dict` is its one serialiser."""

import math
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    model_serializer,
)

from ..metrics.catalog import Catalog, built_in
from ..metrics.findings import Exclusion, Form, Note
from ..metrics.ranking.evidence import Basis

FORMAT = 1
Date = str | int | None
"""An ISO date or time, an integer period, or None where the data has no dates."""


def _written(value: float) -> float | str | None:
    return value if math.isfinite(value) else None if math.isnan(value) else str(value)


def _given(note: Note) -> dict[str, Any]:
    return {name: value for name, value in asdict(note).items() if value is not None}


Number = Annotated[
    float | int,
    BeforeValidator(lambda value: math.nan if value is None else value),
    PlainSerializer(_written, return_type=Any, when_used="json"),
]
"""NaN where it is undefined. JSON has null for that, and "inf" for infinity."""
_IF_SET = Field(exclude_if=lambda value: value is None or value is False)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


class Measured(Record):
    """A record that also has a field for each of some metrics, read as `row["mrps"]`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Number]

    def __getitem__(self, metric: str) -> float:
        return self.__pydantic_extra__.get(metric, math.nan)

    def __contains__(self, metric: str) -> bool:
        return metric in self.__pydantic_extra__

    @model_serializer(mode="wrap")
    def _metrics_after_count(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        written: dict[str, Any] = write(self)
        own = list(type(self).model_fields)
        later = own[own.index("n") + 1 :] if "n" in own else []
        return {name: written[name] for name in sorted(written, key=lambda name: name in later)}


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


class Verdict(Record):
    segment: str
    metric: str
    leader: str | None
    decided: bool
    runner_up: str | None = None
    gap: Number = math.nan
    skill: Number = math.nan
    interval: tuple[float, float] | None = None
    confidence: Number = math.nan
    basis: Basis
    not_ruled_out: list[str]
    other_leaders: dict[str, str]
    """By metric, the model that is ahead of the leader on it."""
    mae_is_blind: bool


class Pair(Record):
    segment: str
    model: str
    against: str
    skill: Number
    sure: bool


class GateResult(Record):
    model: str
    segment: str
    metric: str
    min: Annotated[float | None, _IF_SET] = None
    max: Annotated[float | None, _IF_SET] = None
    not_worse_than: Annotated[str | None, _IF_SET] = None
    not_worse_than_before: Annotated[bool, _IF_SET] = False
    status: Literal["passed", "failed", "skipped"]
    value: Number = math.nan
    reason: str | None = None
    """Why the test could not be made."""
    n: int | None = None
    """The forecasts behind the value, where those are not the leaderboard's."""


class RowCount(Record):
    model: str
    read: int
    compared: int
    excluded: dict[Exclusion, int]


class ModelFacts(Record):
    model: str
    forms: dict[Form, int]
    estimated: list[str]
    unavailable: dict[str, str]
    """By metric, why the model has no value."""


class Sales(Record):
    total: Number
    unforecast: Number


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


class DateRange(Record):
    period: str
    first: Annotated[Date, Field(alias="from")]
    last: Annotated[Date, Field(alias="to")]


class ScoringSettings(Record):
    rank_by: str
    segments: dict[str, float]
    levels: list[float]
    samples: str
    service_level: float
    baseline: bool
    missing: str | None
    transactions: bool
    stock_step: int | None
    stock: str | None
    stock_at: str
    slices: list[str]
    weight: str | None
    timezone: str


class Provenance(Record):
    version: str
    fingerprint: str
    forecasts: str | None
    actuals: str | None
    settings: ScoringSettings


class Summary(Record):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    format: int = FORMAT
    scores: list[Score]
    verdicts: list[Verdict]
    rows: list[RowCount]
    window: DateRange
    gates: list[GateResult]
    models: list[ModelFacts]
    notes: list[Annotated[Note, PlainSerializer(_given)]]
    sales: Sales
    apart: list[Apart]
    baseline: list[BaselineGain]
    pairwise: list[Pair]
    best_attainable: list[BestAttainable]
    calibration: list[Calibration]
    by_horizon: list[ByHorizon]
    by_date: list[ByDate]
    by_rate: list[ByRate]
    by_stock: list[ByStock]
    slices: list[BySlice]
    surprises: list[Surprise]
    costliest: list[CostlySeries]
    provenance: Provenance
    catalog: Catalog = Field(default_factory=built_in, exclude=True)
    """The metrics that its records name, a user's own included."""

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.status != "failed" for gate in self.gates)

    def as_dict(self) -> dict[str, Any]:
        """As summary.json has it. `Summary.model_validate` reads that back."""
        return self.model_dump(mode="json")
