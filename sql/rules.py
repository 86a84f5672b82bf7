"""The settings and findings that scores depend on. Scores under different rules are never mixed."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from .calendar.periods import Calendar

SCORING_VERSION = 1
"""Raise it when a release changes any stored number, so that the next run scores everything again."""


@dataclass(frozen=True)
class Rules:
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
    scoring_version: int = SCORING_VERSION

    @property
    def digest(self) -> str:
        return hashlib.blake2b(json.dumps(asdict(self)).encode(), digest_size=8).hexdigest()

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), calendar=Calendar(**fields["calendar"]))
