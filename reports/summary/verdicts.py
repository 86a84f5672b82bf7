"""What is concluded from the scores."""

import math
from typing import Annotated, Literal

from pydantic import Field

from ...metrics.ranking.contest import Standing
from ...metrics.ranking.doubts import DoubtKind, Side
from ...metrics.ranking.evidence import Basis
from .records import IF_SET, Date, Number, Record

Advice = Literal["switch", "keep", "wait"]


class PointsLead(Record):
    """Where the forms differ, how the models stand once each is cut down to its point."""

    leader: str
    skill: Number
    """That of the verdict's leader over its runner-up."""
    lead_from: Literal["points", "spread", "both"]


class Verdict(Record):
    segment: str
    metric: str
    leader: str | None
    decided: bool
    standing: Standing = "open"
    runner_up: str | None = None
    gap: Number = math.nan
    skill: Number = math.nan
    """Over the runner-up, as is `gap`."""
    against: str | None = None
    """The model that the leader is least sure to beat, or the runner-up if it surely beats all."""
    skill_against: Number = math.nan
    interval: tuple[float, float] | None = None
    """Of `skill_against`."""
    confidence: Number = math.nan
    series_won: Number = math.nan
    periods_won: Number = math.nan
    """The shares in which the leader beat `against`, among those where the two differ."""
    periods_needed: int | None = None
    """About how many more would settle it, if the models go on as they did."""
    basis: Basis
    not_ruled_out: list[str]
    ruled_out: list[str] = Field(default_factory=list)
    doubts: list[DoubtKind] = Field(default_factory=list)
    """Those that could explain the lead."""
    other_leaders: dict[str, str]
    """By metric, the model that is ahead of the leader on it."""
    on_points: PointsLead | None = None
    mae_is_blind: bool
    wape_favours_low: bool = False
    """Whether so many periods sell nothing that WAPE rewards a forecast that is too low."""


class Doubt(Record):
    """A flaw in one segment's rows, whether or not it matters to the verdict."""

    kind: DoubtKind
    segment: str
    favours: Side
    model: str | None = None
    """The one that it favours, where a model left forecasts out."""
    n: int
    """The forecasts of one model that it touches."""
    at_stake: Number
    """As a share of the sales."""
    first: Annotated[Date, Field(alias="from")] = None
    last: Annotated[Date, Field(alias="to")] = None
    explains_lead: bool
    accepted: bool = False
    """Whether the settings say that it was checked, and is no flaw."""


class Decision(Record):
    segment: str
    champion: str
    challenger: str | None
    advice: Advice
    periods_needed: int | None = None
    standing: Standing = "open"
    """Of the two alone."""
    skill: Number = math.nan
    """The challenger's, over the champion."""
    interval: tuple[float, float] | None = None
    reason: str | None = None
    """Why the two could not be compared, or not soundly."""


class Pair(Record):
    segment: str
    model: str
    against: str
    skill: Number
    sure: bool


class GateResult(Record):
    model: str
    segment: str
    total: Annotated[str | None, IF_SET] = None
    metric: str
    min: Annotated[float | None, IF_SET] = None
    max: Annotated[float | None, IF_SET] = None
    not_worse_than: Annotated[str | None, IF_SET] = None
    better_than: Annotated[str | None, IF_SET] = None
    not_worse_than_before: Annotated[bool, IF_SET] = False
    status: Literal["passed", "failed", "skipped"]
    value: Number = math.nan
    """The metric, or by how much it is worse than the other's."""
    worse_by: Number = math.nan
    """The same as a share of the other's."""
    reason: str | None = None
    """Why the test could not be made, or what failed it other than the value."""
    n: int | None = None
    """The forecasts behind the value, where those are not the leaderboard's."""
