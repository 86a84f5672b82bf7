"""Parts a survey into its bottom level and the levels that were sent as totals of it."""

from dataclasses import dataclass, field

import pyarrow as pa

from ..session import Session
from ..specs import Inputs
from ..survey.survey import Survey
from .spec import Total


@dataclass(frozen=True, kw_only=True)
class SentLevel:
    name: str
    survey: Survey
    parts: pa.Table
    """A row for each `total` and each `part` of it, by their ids."""


@dataclass(frozen=True, kw_only=True)
class Levels:
    bottom: Survey
    sent: list[SentLevel] = field(default_factory=list)
    asked: list[Total] = field(default_factory=list)

    @property
    def has_totals(self) -> bool:
        return bool(self.sent or self.asked)


def split_levels(session: Session, survey: Survey, inputs: Inputs) -> Levels:
    return Levels(bottom=survey, asked=inputs.totals)
