"""What users say about how to read a table."""

import datetime
from typing import Literal

from pydantic import field_validator

from ..calendar.spec import DateOrder, parse_moment
from ..sources.spec import Location
from .columns import MAPPABLE
from .levels import level_named
from .names import part_named

_MAY_BE_SEVERAL = ("model", "series_id", "mean", "point", "size", "variance", "sd", "zero_prob")


class TableSpec(Location):
    columns: dict[str, str | list[str]] = {}
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None

    def theirs(self, *ours: str) -> list[str]:
        """The user's columns that `columns` gives for these of ours."""
        given = (self.columns.get(name, []) for name in ours)
        return [name for names in given for name in ([names] if isinstance(names, str) else names)]

    @property
    def levels(self) -> dict[str, float]:
        """The keys of `columns` that are quantile levels, such as `q10`."""
        return {ours: level for ours in self.columns if (level := level_named(part_named(ours))) is not None}

    @property
    def lists_models(self) -> bool:
        return any(isinstance(self.columns.get(ours), list) for ours in ("mean", "point"))

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        for ours, theirs in columns.items():
            is_level = level_named(part_named(ours)) is not None
            if ours not in MAPPABLE and not is_level:
                raise ValueError(
                    f"{ours!r} is not one of ours. Write ours = theirs, with {', '.join(MAPPABLE)}, "
                    "or a level such as q10"
                )
            if isinstance(theirs, list) and len(theirs) > 1 and not (is_level or ours in _MAY_BE_SEVERAL):
                raise ValueError(f"{ours} takes one column; only ids and the columns of models may be several")
            if not theirs and ours in ("mean", "point"):
                raise ValueError(f"{ours} needs a column")
        return columns


class ForecastSource(TableSpec):
    origin: Literal["seen"] | int | datetime.date | datetime.datetime | None = None
    """With "seen", the store dates each version of a forecast by the run that first saw it."""

    @field_validator("origin", mode="before")
    @classmethod
    def _written_as_text(cls, origin: object) -> object:
        return parse_moment(origin) if isinstance(origin, str) and origin != "seen" else origin


class ActualsSource(TableSpec):
    missing: Literal["zero", "skip"] | None = None
    transactions: bool = False
    stock_at: Literal["open", "close"] = "open"

    @property
    def absent_rows(self) -> Literal["zero", "skip"] | None:
        return self.missing or ("zero" if self.transactions else None)


class SeriesSource(TableSpec):
    attributes: list[str] | None = None
    weight: str | None = None
