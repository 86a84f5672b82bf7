"""Opens kept tables in a session."""

import glob
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Ints
from ..errors import InputError
from ..reading.relations import Relation
from ..session import Session, Sql
from ..survey.census import LevelSets, census_method, count_dates, count_groups
from .archive import Columns, KeptTable
from .ticks import as_dates, as_ticks, calendar_of_days, days_of


@dataclass(frozen=True)
class KeptFiles:
    """The store's folder, as one session reads it."""

    session: Session
    folder: Path
    damaged: Collection[str] = ()

    def rows(self, table: KeptTable, days: Iterable[int] | None = None) -> Relation:
        """Its rows on those days, or on all."""
        days = sorted(table.days.keys() if days is None else table.days.keys() & set(days))
        self.require_whole(table, days)
        paths: dict[int, list[str]] = defaultdict(list)
        for day in map(table.days.__getitem__, days):
            paths[day.columns] += [glob.escape(str(self.folder / file.name)) for file in day.files]
        return self._conformed(table, [(names, table.column_sets[columns]) for columns, names in paths.items()])

    def conformed(self, table: KeptTable, source: Relation, level_sets: LevelSets) -> Relation:
        """A source's rows, with the table's columns and its numbers for the sets of levels."""
        return self._conformed(table, [(source.name, source.types)], [*map(table.level_sets.index, level_sets)])

    def _conformed(
        self, table: KeptTable, pieces: Sequence[tuple[object, Columns]], level_sets: Sequence[int] = ()
    ) -> Relation:
        wanted = {name: Sql(kind) for name, kind in table.relation.types.items()}
        name = self.session.define("store/rows", pieces=pieces, wanted=wanted, level_sets=level_sets)
        return replace(table.relation, name=name)

    def count(self, table: KeptTable, rows: Relation) -> pa.Table:
        """The census of some rows of the table, with dates as ticks."""
        if table.side == "forecasts":
            return as_ticks(count_groups(self.session, rows, table.level_sets))
        return as_ticks(count_dates(self.session, rows))

    def census(self, table: KeptTable) -> pa.Table:
        """With dates as ticks."""
        if not self.has_census(table):
            return self.count(table, self.rows(table, table.days.keys() - self.damaged_days(table)))
        assert table.census
        return on_days(table, table.census.read(self.folder), table.days)

    def dated_census(self, table: KeptTable) -> pa.Table:
        if not self.has_census(table):
            self.require_whole(table, table.days)
        return as_dates(self.census(table), table.relation.types)

    def has_census(self, table: KeptTable) -> bool:
        return bool(table.census and table.census_method == census_method() and table.census.name not in self.damaged)

    def damaged_days(self, table: KeptTable) -> set[int]:
        return {key for key, day in table.days.items() if any(file.name in self.damaged for file in day.files)}

    def require_whole(self, table: KeptTable, days: Iterable[int]) -> None:
        if broken := sorted(self.damaged_days(table) & set(days)):
            files = [file.name for day in broken for file in table.days[day].files if file.name in self.damaged]
            date = name_of_day(table, broken[0])
            raise InputError(
                f"The kept {table.side} in {self.folder / files[0]} are damaged or gone"
                + (f", as are {len(files) - 1:,} more files" if len(files) > 1 else "")
                + ". Restore them from a backup, or put those rows back in the source and run again. To give them up, "
                + f"run {command_to_forget(table, date)}."
            )


def command_to_forget(table: KeptTable, date: str | int | None) -> str:
    return f"`scorecast forget --side {table.side}" + ("`" if date is None else f" --from {date} --to {date}`")


def days_in(table: KeptTable, census: pa.Table) -> Ints:
    return days_of(census["date"], table.relation.types["date"])


def on_days(table: KeptTable, census: pa.Table, days: Iterable[int]) -> pa.Table:
    return census.filter(np.isin(days_in(table, census), list(days)))


def name_of_day(table: KeptTable, day: int) -> str | int | None:
    return calendar_of_days(table.relation.types["date"], table.relation.dated).name(day)
