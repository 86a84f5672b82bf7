"""Which of a table's columns stand for which of ours."""

from dataclasses import dataclass, field

from ...metrics.findings import Note
from .table import UserTable

LONE_SERIES = "series"
"""The id of the series in a table that has only one."""


@dataclass(frozen=True)
class Mapping:
    """One SELECT from a table. Names that are not ours are carried along as text."""

    table: UserTable
    columns: dict[str, list[str]]
    model: str | None = None
    quantiles: dict[float, str] = field(default_factory=dict)
    draws: list[str] = field(default_factory=list, kw_only=True)
    series: str | None = field(default=None, kw_only=True)
    """Like `model`, a constant that stands in for a column."""
    sparse: bool = field(default=False, kw_only=True)
    """Whether a row with no values means that no forecast was made, and is no fault."""
    is_sheet: bool = field(default=False, kw_only=True)
    """Whether the periods were the table's columns."""
    unread: list[str] = field(default_factory=list, kw_only=True)
    """The table's columns that nothing explains."""
    notes: list[Note] = field(default_factory=list, kw_only=True)

    def of(self, *ours: str) -> list[str]:
        return [column for name in ours for column in self.columns.get(name, [])]
