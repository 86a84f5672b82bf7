"""The `[[totals]]` of the settings."""

from typing import Literal, Self

from pydantic import field_validator, model_validator

from ..section import Section
from ..selection import parse_horizons

_PARTS = ("by", "period", "horizons")


class UpTo(Section):
    up_to: str
    """The column of [series] that holds each one's lead time, in periods."""


class Total(Section):
    name: str = ""
    horizons: str | UpTo | None = None
    period: Literal["day", "week", "month", "quarter", "year"] | None = None
    by: list[str] | None = None
    """No column is the grand total, and None keeps every series apart."""

    @property
    def title(self) -> str:
        """Its name, or else what it adds up."""
        series = None if self.by is None else " × ".join(self.by) or "all series"
        horizons = f"up to {self.horizons.up_to}" if isinstance(self.horizons, UpTo) else self.horizons
        words = [series, self.period and f"by {self.period}", horizons and f"over horizons {horizons}"]
        return self.name or " ".join(filter(None, words))

    @property
    def columns(self) -> list[str]:
        """The columns of [series] or of the id that it needs."""
        return [*(self.by or []), *([self.horizons.up_to] if isinstance(self.horizons, UpTo) else [])]

    @property
    def horizon_range(self) -> range | None:
        return _horizon_range(self.horizons) if isinstance(self.horizons, str) else None

    @field_validator("by", mode="before")
    @classmethod
    def _one_column(cls, by: object) -> object:
        return [by] if isinstance(by, str) else by

    @model_validator(mode="after")
    def _adds_something_up(self) -> Self:
        if all(getattr(self, part) is None for part in _PARTS):
            raise ValueError("a total needs `horizons`, `period` or `by`")
        if self.horizons is not None and self.period:
            raise ValueError("a total runs over `horizons` or over a `period`, not both")
        if isinstance(self.horizons, str) and not self.horizon_range:
            raise ValueError(f'{self.horizons!r} is not one range of horizons, as in "1-4"')
        return self


def _horizon_range(text: str) -> range:
    (low, high), *others = parse_horizons(text)
    return range(0) if others else range(low, high + 1)


def check_titles(totals: list[Total]) -> list[Total]:
    titles = [total.title for total in totals]
    if twice := [title for title in titles if titles.count(title) > 1]:
        raise ValueError(f"two totals are called {twice[0]!r}; give each its own `name`")
    return totals


def totals_from_flags(over: str | None, by: list[str]) -> list[dict[str, object]]:
    """A total for the horizons, and one for each `by`, in which commas cross columns."""
    crossed = [[name.strip() for name in each.split(",") if name.strip()] for each in by]
    totals: list[dict[str, object]] = [{"horizons": over}] if over else []
    return totals + [{"by": columns} for columns in crossed]
