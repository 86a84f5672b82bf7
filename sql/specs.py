"""What users say about their data and how to score it."""

import math
import os
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, field_validator, model_validator

from ..metrics.catalog import Catalog
from ..metrics.findings import ALL
from ..metrics.ranking.doubts import DoubtKind
from .calendar.spec import TimeSpec
from .derive.spec import Total, check_titles
from .layouts.spec import ActualsSource, ForecastSource, SeriesSource, TableSpec
from .section import Section
from .selection import Selection
from .user_metrics import catalog_with


class Evaluation(TimeSpec, Selection):
    rank_by: str = "mrps"
    samples: Literal["draws", "exact"] = "draws"
    segments: dict[str, float] = {"slow": 0, "medium": math.log(2), "fast": 20}
    slices: list[str] = []
    service_level: float = Field(default=0.95, gt=0, lt=1)
    baseline: bool = True
    season: PositiveInt = 1
    """How many periods back the naive forecast looks, whose error scales MASE and its kin."""
    value_added: list[str] = []
    champion: str | None = None
    tolerance: float = Field(default=0.05, ge=0)
    accept: list[DoubtKind] = []
    sent_totals: Literal["apart", "pooled"] = "apart"
    metrics: dict[str, Any] = {}
    """By name: a function, a `Metric`, or where to import one from."""

    @property
    def catalog(self) -> Catalog:
        return catalog_with(self.metrics, self.rank_by)

    @property
    def varying_slices(self) -> list[str]:
        """Those that may differ between the forecasts of one series."""
        return [name for name in self.slices if len(self.only.get(name, ())) != 1]

    @model_validator(mode="before")
    @classmethod
    def _reading_what_selects(cls, given: Any) -> Any:
        """A column that selects rows is read as a slice."""
        if isinstance(given, dict) and isinstance(only := given.get("only"), dict):
            slices = given.get("slices", [])
            if isinstance(slices, list):
                return given | {"slices": slices + [name for name in only if name not in (*slices, "series_id")]}
        return given

    @model_validator(mode="after")
    def _ranks_by_a_loss(self) -> Self:
        if self.rank_by not in (losses := [metric.name for metric in self.catalog.losses]):
            raise ValueError(f"rank_by must be a loss, one of {', '.join(losses)}")
        return self

    @field_validator("value_added")
    @classmethod
    def _distinct_steps(cls, steps: list[str]) -> list[str]:
        if len(steps) == 1 or len(set(steps)) < len(steps):
            raise ValueError("name two or more different models, from the first step to the last")
        return steps

    @field_validator("segments")
    @classmethod
    def _rising_from_zero(cls, segments: dict[str, float]) -> dict[str, float]:
        limits = sorted(segments.values())
        if not limits or limits[0] != 0 or len(set(limits)) < len(limits) or not math.isfinite(sum(limits)):
            raise ValueError("give each segment its lowest rate, from 0 up, as in { slow = 0, fast = 5 }")
        if ALL in segments or "" in segments:
            raise ValueError(f"a segment needs a name other than {ALL!r}")
        return dict(sorted(segments.items(), key=lambda item: item[1]))


_READING_MB_PER_CORE = 200
"""DuckDB fills any limit with the source's blocks and the sorted actuals, and reads as fast with this much."""


class Inputs(Section):
    """All that decides a score."""

    forecasts: ForecastSource = ForecastSource()
    actuals: ActualsSource = ActualsSource()
    stock: TableSpec | None = None
    series: SeriesSource | None = None
    evaluation: Evaluation = Evaluation()
    totals: Annotated[list[Total], AfterValidator(check_titles)] = []
    memory_limit: str = Field(default="1GB", pattern=r"(?i)^\d+(\.\d+)? ?[MGT]i?B$")

    @property
    def reading_memory_limit(self) -> str:
        """For one pass through the sources. It is lower on few cores, unless the user has set a limit."""
        if "memory_limit" in self.model_fields_set:
            return self.memory_limit
        return f"{_READING_MB_PER_CORE * min(max(os.cpu_count() or 1, 2), 5)}MB"
