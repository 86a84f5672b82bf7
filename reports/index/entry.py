"""What the index knows of a report. It is kept beside the report, so a new field needs a default."""

import datetime
from collections.abc import Sequence
from typing import Self

from pydantic import AliasChoices, Field, field_validator

from ...metrics.findings import ALL
from ..summary import Summary
from ..summary.data import DateRange
from ..summary.records import Record
from ..text import notes, verdicts


class BriefVerdict(Record):
    """The overall verdict."""

    leader: str | None
    decided: bool
    runner_up: str | None
    metric: str = "mrps"
    standing: str | None = None
    headline: str | None = None

    @property
    def of_leader(self) -> str:
        """What follows the leader's name in a list."""
        if self.runner_up is None:
            return "is the only model"
        unsure = {"doubtful": "leads, on doubtful data", "level": f"is level with {self.runner_up}"}
        return "is best" if self.decided else unsure.get(self.standing or "", "leads, but not surely")


class Entry(Record):
    name: str
    """Of its folder. Names sort by the time of publication."""
    published: str
    title: str | None = None
    window: DateRange
    verdict: BriefVerdict
    ranking: list[str] = Field(validation_alias=AliasChoices("ranking", "relative_mrps"))
    warnings: list[str]
    failed_gates: int
    chosen: bool = False
    """Whether it leaves out some models or rows."""
    usual: bool
    """Whether it leaves out nothing, and has the usual window."""
    current: bool
    """Whether it was usual and held the store's newest scores when it was published."""
    has_files: bool = Field(default=True, exclude=True)
    """False where its page or summary has since been lost."""

    @field_validator("ranking", mode="before")
    @classmethod
    def _names_alone(cls, given: object) -> object:
        """The first format has a score for each model, from best to worst."""
        return list(given) if isinstance(given, dict) else given

    @classmethod
    def of(cls, summary: Summary, *, title: str, chosen: bool, usual: bool, current: bool) -> Self:
        now, verdict = datetime.datetime.now(datetime.UTC), summary.verdicts[0]
        return cls(
            name=f"{now:%Y%m%d-%H%M%S-%f}",
            published=f"{now:%Y-%m-%d %H:%M} UTC",
            title=title,
            window=summary.window,
            verdict=BriefVerdict.model_validate(dict(verdict) | {"headline": verdicts.headline(verdict)}),
            ranking=[row.model for row in summary.scores if row.segment == ALL],
            warnings=list(dict.fromkeys([*verdicts.doubts_to_mend(summary), *notes.warnings(summary)])),
            failed_gates=sum(gate.status == "failed" for gate in summary.gates),
            chosen=chosen,
            usual=usual,
            current=current,
        )

    @property
    def headline(self) -> str:
        call = self.verdict
        if call.headline or call.leader is None:
            return call.headline or "No model can be ranked"
        if call.runner_up is None:
            return f"{call.leader} is the only model"
        return f"{call.leader} is best" if call.decided else "Too close to call"

    @property
    def dates(self) -> tuple[str, str]:
        """Its last and first date, in a form that sorts. Integers are shifted so that none is negative."""
        last, first = (
            f"{date + 2**63:020}" if isinstance(date, int) else date or ""
            for date in (self.window.last, self.window.first)
        )
        return last, first


def latest_of(entries: Sequence[Entry]) -> Entry | None:
    """The last that was current. Before there is one, the report of all models that reaches furthest."""
    entries = [entry for entry in entries if entry.has_files]
    if current := [entry for entry in entries if entry.current]:
        return current[-1]
    whole = [entry for entry in entries if not entry.chosen]
    return max(whole, key=lambda entry: (entry.dates[0], entry.usual, entry.name), default=None)


def before(latest: Entry, entries: Sequence[Entry]) -> Entry | None:
    """The usual report that `latest` follows: the one that it replaced, or one that a backfill gave since."""
    earlier = [
        entry
        for entry in entries
        if entry.usual and entry.has_files and entry != latest and entry.window.period == latest.window.period
        if entry.dates[0] <= latest.dates[0]
    ]
    return max(earlier, key=lambda entry: (entry.dates[0], entry.name), default=None)
