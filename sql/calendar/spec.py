"""What users say about time."""

import datetime
import zoneinfo
from typing import Annotated, Literal

from pydantic import AfterValidator, field_validator

from ..section import Section
from .steps import FISCAL, step_named

Grain = str
"""A step by its name, a fiscal period, or `integer`."""
Label = Literal["start", "end"]
DateOrder = Literal["dmy", "mdy", "ymd"]


def _known_zone(name: str) -> str:
    try:
        return name and zoneinfo.ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; use a name such as 'Europe/Paris'") from None


Zone = Annotated[str, AfterValidator(_known_zone)]


class TimeSpec(Section):
    """The keys of [evaluation] that decide the periods."""

    timezone: Zone | None = None
    period: Grain | None = None
    period_label: Label | None = None

    @property
    def zone_or_utc(self) -> str:
        return self.timezone or "UTC"

    @field_validator("period")
    @classmethod
    def _known_period(cls, given: str | None) -> str | None:
        name = given and given.strip().lower()
        if name in (None, "integer"):
            return name
        if name in ("fiscal", FISCAL):
            return FISCAL
        if step := step_named(name or ""):
            return step.name
        raise ValueError(
            f"{given!r} is not a period; use one such as 'day', 'week', 'month', 'quarter', '30 minutes', "
            "'4 weeks', 'fiscal' or 'integer'"
        )


def parse_moment(text: str) -> int | datetime.date:
    """A date, a time or an integer period, as typed in a flag."""
    try:
        if text.lstrip("-").isdigit():
            return int(text)
        return datetime.date.fromisoformat(text) if len(text) <= 10 else datetime.datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a date as in 2025-01-31, nor an integer period") from None
