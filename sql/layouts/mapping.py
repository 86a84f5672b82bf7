"""Which of a table's columns stand for which of ours."""

from dataclasses import dataclass, field

from .table import Table


@dataclass(frozen=True)
class Mapping:
    """One SELECT from a table. Names that are not ours are carried along as text."""

    table: Table
    columns: dict[str, list[str]]
    model: str | None = None
    quantiles: dict[float, str] = field(default_factory=dict)
    sparse: bool = False
    """Whether a row with no values means that no forecast was made, and is no fault."""

    def of(self, *ours: str) -> list[str]:
        return [column for name in ours for column in self.columns.get(name, [])]
