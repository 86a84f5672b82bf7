"""What is concluded from the scores."""

import math
from typing import Annotated, Literal

from ...metrics.ranking.evidence import Basis
from .records import IF_SET, Number, Record


class Verdict(Record):
    segment: str
    metric: str
    leader: str | None
    decided: bool
    runner_up: str | None = None
    gap: Number = math.nan
    skill: Number = math.nan
    interval: tuple[float, float] | None = None
    confidence: Number = math.nan
    basis: Basis
    not_ruled_out: list[str]
    other_leaders: dict[str, str]
    """By metric, the model that is ahead of the leader on it."""
    mae_is_blind: bool


class Pair(Record):
    segment: str
    model: str
    against: str
    skill: Number
    sure: bool


class GateResult(Record):
    model: str
    segment: str
    metric: str
    min: Annotated[float | None, IF_SET] = None
    max: Annotated[float | None, IF_SET] = None
    not_worse_than: Annotated[str | None, IF_SET] = None
    not_worse_than_before: Annotated[bool, IF_SET] = False
    status: Literal["passed", "failed", "skipped"]
    value: Number = math.nan
    reason: str | None = None
    """Why the test could not be made."""
    n: int | None = None
    """The forecasts behind the value, where those are not the leaderboard's."""
