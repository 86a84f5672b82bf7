"""A user's table, and how its columns are found."""

import datetime
import re
from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa

from ...metrics.caching import cached_property
from ..errors import InputError, listed
from ..sources.names import plain
from .columns import ALIASES
from .spec import ForecastSource, TableSpec

_UNNAMED = re.compile(r"__.*|unnamed:? ?\d*|\.\.\.\d+", re.IGNORECASE)
_INDEX = re.compile(r"_*(unnamed[:_]? ?\d*|index(_level_\d+_*)?)|\.\.\.\d+", re.IGNORECASE)
FRACTIONAL = ("DOUBLE", "FLOAT", "DECIMAL")


def is_text(kind: str) -> bool:
    return kind == "VARCHAR" or kind.startswith("ENUM")


def is_number(kind: str) -> bool:
    return not kind.endswith("]") and (
        kind.startswith((*FRACTIONAL, "BOOLEAN", '"NULL"')) or kind.endswith(("INT", "INTEGER"))
    )


@dataclass(frozen=True, kw_only=True)
class UserTable:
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
    period: str | None = None
    """As the settings give it, which says what a code such as 202411 means."""

    @cached_property
    def names(self) -> list[str]:
        return [name for name in self.types if not _UNNAMED.fullmatch(name)]

    @property
    def unnamed(self) -> list[str]:
        """The columns that were a data frame's index."""
        return [name for name in self.types if _INDEX.fullmatch(name)]

    @property
    def origin(self) -> int | datetime.date | str | None:
        """As the settings give it."""
        return self.spec.origin if isinstance(self.spec, ForecastSource) else None

    @cached_property
    def _by_plain_name(self) -> dict[str, list[str]]:
        columns = defaultdict(list)
        for column in self.types:
            columns[plain(column)].append(column)
        return columns

    def find(self, *names: str) -> str | None:
        """The first of the names that is a column, as the table spells it."""
        for name in names:
            found = self._by_plain_name.get(plain(name), [])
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
        if ours in self.spec.columns:
            return [self.require(name, f"{self.section}.columns") for name in self.spec.theirs(ours)]
        column = self.find(ours, *aliases)
        claimed = map(plain, self.spec.theirs(*self.spec.columns))
        return [column] if column and plain(column) not in claimed else []

    @property
    def out_of_stock(self) -> list[str]:
        """The column that gives `in_stock` the other way round."""
        return self.pick("out_of_stock", *ALIASES["out_of_stock"])

    def others(self, used: list[str], *ignored: str) -> list[str]:
        skipped = {plain(name) for name in (*used, *ignored)}
        return [name for name in self.names if plain(name) not in skipped]

    def lacks(self, ours: str, what: str) -> InputError:
        return InputError(
            f"{self.label} has no column for {what}. Its columns are {listed(self.names, 20)}. "
            f'Name the right one in [{self.section}], as in columns = {{ {ours} = "..." }}.'
        )
