"""The settings and findings that scores depend on. Scores under different rules are never mixed."""

import hashlib
from typing import Literal

from pydantic import BaseModel, ConfigDict

from .calendar.periods import Calendar


class Rules(BaseModel):
    """A new field takes a default that says how dates were scored before it existed. They then still count."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    calendar: Calendar
    segments: dict[str, float]
    """The lowest rate of each, rising."""
    levels: list[float]
    """The quantile levels that all quantile models share."""
    samples: Literal["draws", "exact"]
    service_level: float
    baseline: bool
    missing: Literal["zero", "skip"] | None
    transactions: bool
    finer_step: int | None
    """The seconds that a row of actuals covers, if they are added up to periods."""
    stock_step: int | None
    """The same for the stock."""
    stock: Literal["stock", "in_stock"] | None
    stock_at: Literal["open", "close"]
    slices: list[str]
    weight: str | None
    timezone: str
    points_as_means: bool = False
    """Whether certain forecasts stand beside other forms, and so are read as bare means."""
    season: int = 1
    value_added: list[str] = []
    horizons: list[tuple[int, int]] = []
    only: dict[str, list[str]] = {}

    @property
    def digest(self) -> str:
        given = self.model_dump_json(exclude_defaults=True)
        return hashlib.blake2b(given.encode(), digest_size=8).hexdigest()
