"""The regular lengths that a period can have, and their names."""

import functools
import re
from dataclasses import dataclass
from typing import Literal

MINUTE, HOUR, DAY = 60, 3600, 86_400
WEEK = 7 * DAY
YEAR = 31_556_952
"""The average one."""
FISCAL = "fiscal period"
"""The name of periods that have no one length, and are known by their own dates."""

Unit = Literal["minute", "day", "month"]
_SECONDS: dict[Unit, int] = {"minute": MINUTE, "day": DAY, "month": YEAR // 12}
_LONGEST = 100 * YEAR


@dataclass(frozen=True)
class Step:
    unit: Unit
    count: int

    @property
    def seconds(self) -> int:
        """For months, on average."""
        return self.count * _SECONDS[self.unit]

    @property
    def name(self) -> str:
        word, whole = next(
            (word, step) for word, step in _NAMED.items() if self == step or (word in _COUNTED and step.divides(self))
        )
        return word if whole == self else f"{self.count // whole.count} {word}s"

    def divides(self, other: "Step") -> bool:
        return self.unit == other.unit and other.count % self.count == 0


_NAMED = {
    "year": Step("month", 12),
    "quarter": Step("month", 3),
    "month": Step("month", 1),
    "fortnight": Step("day", 14),
    "week": Step("day", 7),
    "day": Step("day", 1),
    "hour": Step("minute", 60),
    "minute": Step("minute", 1),
}
_COUNTED = ("year", "month", "week", "day", "hour", "minute")
"""People say 6 months and 4 weeks, not 2 quarters and 2 fortnights."""


def step_lasting(seconds: int) -> Step:
    return Step("minute", seconds // MINUTE) if seconds % DAY else Step("day", seconds // DAY)


@functools.cache
def step_named(name: str) -> Step | None:
    """As in `week` or `30 minutes`."""
    words = re.fullmatch(r"(?:([1-9]\d{0,5}) ?)?([a-z]+?)s?", name)
    if not words or words[2] not in _NAMED:
        return None
    one = _NAMED[words[2]]
    step = Step(one.unit, one.count * int(words[1] or 1))
    if step.seconds > _LONGEST:
        return None
    return step if step.unit == "month" else step_lasting(step.seconds)
