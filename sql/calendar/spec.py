"""What users say about time."""

import datetime
import zoneinfo
from typing import Literal

from pydantic import field_validator

from ..section import Section

Grain = Literal["hour", "day", "week", "month", "integer"]
DateOrder = Literal["dmy", "mdy", "ymd"]


class TimeSpec(Section):
    """The keys of [evaluation] that decide the periods."""

    timezone: str | None = None
    period: Grain | None = None
    period_label: Literal["start", "end"] | None = None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return check_zone(name)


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
