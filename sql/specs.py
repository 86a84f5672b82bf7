"""What users say about their data and how to score it."""

import codecs
import datetime
import math
import zoneinfo
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Grain = Literal["hour", "day", "week", "month", "integer"]
DateOrder = Literal["dmy", "mdy", "ymd"]
ALL = "all"
"""The segment that holds every row."""

KEYS = ("model", "series_id", "origin", "date")
FORECAST_NUMBERS = ("mean", "size", "variance", "zero_prob", "point", "quantile_level", "value", "probability")
LISTS = ("pmf", "samples")
OUTCOMES = ("actual", "stock", "in_stock")
_MAPPABLE = (*KEYS, "horizon", *FORECAST_NUMBERS, *LISTS, "sample_id", *OUTCOMES)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Source(Section):
    source: Any = None
    """A path, a list of paths, or a table in memory."""
    table: str | None = None
    query: str | None = None
    where: str | None = None
    columns: dict[str, str | list[str]] = {}
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"

    def theirs(self, *ours: str) -> list[str]:
        """The user's columns that `columns` gives for these of ours."""
        given = (self.columns.get(name, []) for name in ours)
        return [name for names in given for name in ([names] if isinstance(names, str) else names)]

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        for ours, theirs in columns.items():
            if ours not in _MAPPABLE:
                raise ValueError(f"{ours!r} is not one of ours. Write ours = theirs, with {', '.join(_MAPPABLE)}")
            if isinstance(theirs, list) and (not theirs or (len(theirs) > 1 and ours not in KEYS[:2])):
                raise ValueError(f"{ours} takes one column; only series_id and model may span several")
        return columns

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding; try 'utf-8', 'cp1252' or 'utf-16'") from None

    @model_validator(mode="after")
    def _table_or_query(self) -> Self:
        if self.table and self.query:
            raise ValueError("give table or query, not both")
        return self


class ForecastSource(Source):
    origin: int | datetime.date | datetime.datetime | None = None

    @field_validator("origin", mode="before")
    @classmethod
    def _written_as_text(cls, origin: object) -> object:
        return parse_moment(origin) if isinstance(origin, str) else origin


class ActualsSource(Source):
    missing: Literal["zero", "skip"] | None = None
    transactions: bool = False
    stock_at: Literal["open", "close"] = "open"

    @property
    def absent_rows(self) -> Literal["zero", "skip"] | None:
        return self.missing or ("zero" if self.transactions else None)


class SeriesSource(Source):
    attributes: list[str] | None = None
    weight: str | None = None


class Evaluation(Section):
    rank_by: Literal["mrps", "cross_entropy"] = "mrps"
    samples: Literal["draws", "exact"] = "draws"
    timezone: str | None = None
    period: Grain | None = None
    period_label: Literal["start", "end"] | None = None
    segments: dict[str, float] = {"slow": 0, "medium": math.log(2), "fast": 20}
    slices: list[str] = []
    service_level: float = Field(default=0.95, gt=0, lt=1)
    baseline: bool = True

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return check_zone(name)

    @field_validator("segments")
    @classmethod
    def _rising_from_zero(cls, segments: dict[str, float]) -> dict[str, float]:
        limits = sorted(segments.values())
        if not limits or limits[0] != 0 or len(set(limits)) < len(limits) or not math.isfinite(sum(limits)):
            raise ValueError("give each segment its lowest rate, from 0 up, as in { slow = 0, fast = 5 }")
        if ALL in segments or "" in segments:
            raise ValueError(f"a segment needs a name other than {ALL!r}")
        return dict(sorted(segments.items(), key=lambda item: item[1]))


class Inputs(Section):
    """All that decides a score."""

    forecasts: ForecastSource = ForecastSource()
    actuals: ActualsSource = ActualsSource()
    stock: Source | None = None
    series: SeriesSource | None = None
    evaluation: Evaluation = Evaluation()
    memory_limit: str = Field(default="1GB", pattern=r"(?i)^\d+(\.\d+)? ?[MGT]i?B$")


def check_zone(name: str | None) -> str | None:
    try:
        return name and zoneinfo.ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; use a name such as 'Europe/Paris'") from None


def parse_moment(text: str) -> int | datetime.date:
    """A date, a time or an integer period, as typed in a flag."""
    try:
        if text.lstrip("-").isdigit():
            return int(text)
        return datetime.date.fromisoformat(text) if len(text) <= 10 else datetime.datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a date as in 2025-01-31, nor an integer period") from None
