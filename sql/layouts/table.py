"""A user's table, and how its columns are found."""

import re
from dataclasses import dataclass, field

import pyarrow as pa

from ..errors import InputError, listed
from ..sources.names import plain
from .spec import TableSpec

_UNNAMED = re.compile(r"__.*|unnamed:? ?\d*|\.\.\.\d+", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Table:
    relation: str
    label: str
    """How messages name it."""
    section: str
    """The part of the settings that describes it."""
    spec: TableSpec
    types: dict[str, str]
    separator: str | None = None
    """Set for a text file or a sheet, whose columns are all text."""
    slices: tuple[str, ...] = ()
    """Columns that users break results down by, which are neither ids nor models."""
    zones: dict[str, str] = field(default_factory=dict)
    """The zones of a data frame's columns, which DuckDB forgets."""
    cells: pa.Table | None = None
    """The rows of `relation`, where they are at hand. DuckDB is slow with thousands of columns."""

    @property
    def names(self) -> list[str]:
        return [name for name in self.types if not _UNNAMED.fullmatch(name)]

    def find(self, *names: str) -> str | None:
        """The first of the names that is a column, as the table spells it."""
        for name in names:
            found = [column for column in self.types if plain(column) == plain(name)]
            found = [column for column in found if column == name or not _UNNAMED.fullmatch(column)]
            if len(found) > 1 and name not in found:
                raise InputError(f"{self.label}: the columns {listed(found)} have the same name. Rename one.")
            if found:
                return name if name in found else found[0]
        return None

    def require(self, name: str, setting: str) -> str:
        if column := self.find(name):
            return column
        raise InputError(
            f"{self.label} has no column {name!r}, which `{setting}` names. Its columns are {listed(self.names, 20)}."
        )

    def pick(self, ours: str, *aliases: str) -> list[str]:
        """The columns that stand for one of ours: by the settings, or else by name."""
        if theirs := self.spec.theirs(ours):
            return [self.require(name, f"{self.section}.columns") for name in theirs]
        column = self.find(ours, *aliases)
        claimed = map(plain, self.spec.theirs(*self.spec.columns))
        return [column] if column and plain(column) not in claimed else []

    def others(self, used: list[str], *ignored: str) -> list[str]:
        skipped = {plain(name) for name in (*used, *ignored)}
        return [name for name in self.names if plain(name) not in skipped]

    def lacks(self, ours: str, what: str) -> InputError:
        return InputError(
            f"{self.label} has no column for {what}. Its columns are {listed(self.names, 20)}. "
            f'Name the right one in [{self.section}], as in columns = {{ {ours} = "..." }}.'
        )
