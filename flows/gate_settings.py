"""The `[[gates]]` of the settings."""

from typing import Self

from pydantic import model_validator

from ..metrics.findings import ALL
from ..sql.section import Section


class Gate(Section):
    model: str
    segment: str = ALL
    total: str | None = None
    """The name of one of the `[[totals]]`."""
    metric: str | None = None
    min: float | None = None
    max: float | None = None
    not_worse_than: str | None = None
    better_than: str | None = None
    not_worse_than_before: bool = False

    @property
    def other(self) -> str | None:
        return self.better_than if self.not_worse_than is None else self.not_worse_than

    @property
    def is_bound(self) -> bool:
        return self.min is not None or self.max is not None

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        others = sum(model is not None for model in (self.not_worse_than, self.better_than))
        if self.is_bound + others + self.not_worse_than_before != 1:
            raise ValueError("give one test: min and/or max, not_worse_than, better_than, or not_worse_than_before")
        if self.other == self.model:
            raise ValueError("a model cannot be compared with itself")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        if self.metric and not self.is_bound:
            raise ValueError("a comparison follows rank_by, and takes no metric")
        return self
