"""What users say about their data and how to score it."""

import math
from typing import Literal

from pydantic import Field, field_validator

from ..metrics.catalog import Catalog, built_in
from ..metrics.findings import ALL
from .calendar.spec import TimeSpec
from .layouts.spec import ActualsSource, ForecastSource, SeriesSource, TableSpec
from .section import Section


class Evaluation(TimeSpec):
    rank_by: Literal["mrps", "cross_entropy"] = "mrps"
    samples: Literal["draws", "exact"] = "draws"
    segments: dict[str, float] = {"slow": 0, "medium": math.log(2), "fast": 20}
    slices: list[str] = []
    service_level: float = Field(default=0.95, gt=0, lt=1)
    baseline: bool = True

    @property
    def catalog(self) -> Catalog:
        return built_in()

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
    stock: TableSpec | None = None
    series: SeriesSource | None = None
    evaluation: Evaluation = Evaluation()
    memory_limit: str = Field(default="1GB", pattern=r"(?i)^\d+(\.\d+)? ?[MGT]i?B$")
