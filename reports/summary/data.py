"""What was read and compared, and how."""

from typing import Annotated

from pydantic import Field

from ...metrics.findings import Exclusion, Form
from .records import Date, Number, Record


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
    season: int = 1
    points_as_means: bool = False
    value_added: list[str] = []
    lags: list[int] = []
    horizons: list[tuple[int, int]] = []
    models: list[str] = []
    only: dict[str, list[str]] = {}


class Provenance(Record):
    version: str
    fingerprint: str
    forecasts: str | None
    actuals: str | None
    settings: ScoringSettings
