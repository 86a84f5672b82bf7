"""Writes days of a kept table. Nothing counts until the manifest names it."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..durable import flush
from ..session import as_input_errors, reason
from ..survey.census import census_method
from .archive import KeptDay, KeptTable
from .files import StoredFile
from .kept import KeptFiles, days_in, name_of_day

KEPT = "kept"


def digests_by_day(table: KeptTable, census: pa.Table) -> dict[int, int]:
    marks = np.asarray(census["digest"])
    if table.side == "forecasts":
        # An odd factor for each origin and date, which the digests leave out.
        for name in ("origin", "date"):
            marks = marks * (2 * np.asarray(census[name].fill_null(0)).astype(np.uint64) + 1)
    days, which = np.unique(days_in(table, census), return_inverse=True)
    sums = np.zeros(days.size, np.uint64)
    np.add.at(sums, which, marks)
    return dict(zip(days.tolist(), sums.tolist(), strict=True))


@dataclass(frozen=True)
class DayWriter:
    files: KeptFiles
    scratch: Path
    revision: int

    def replace_days(
        self,
        table: KeptTable,
        census: pa.Table,
        days: Collection[int],
        relations: Sequence[str],
        counted: pa.Table | None = None,
    ) -> tuple[KeptTable, pa.Table]:
        """The table and its census, once `days` hold the rows of `relations`. Days that come out the same stay.

        `counted` is the census of those rows, if it is known.
        """
        column_sets = [*table.column_sets]
        if table.relation.types not in column_sets:
            column_sets.append(table.relation.types)
        columns = column_sets.index(table.relation.types)
        written = {
            day: KeptDay(files=files, columns=columns, revision=self.revision)
            for day, files in self._write(table, relations).items()
        }
        drafted = table.model_copy(update={"column_sets": column_sets, "days": written})
        if counted is None:
            counted = self.files.count(drafted, self.files.rows(drafted))
        before, after = digests_by_day(table, census), digests_by_day(table, counted)
        damaged = self.files.damaged_days(table)
        same = {day for day in after if before.get(day) == after[day] and day not in damaged}
        written = {key: day.model_copy(update={"digest": after.get(key)}) for key, day in written.items()}
        untouched = {key: day for key, day in table.days.items() if key not in days or key in same}
        others = census.filter(~np.isin(days_in(table, census), list(days)))
        return (
            drafted.model_copy(update={"days": dict(sorted((written | untouched).items()))}),
            pa.concat_tables([others, counted], promote_options="permissive"),
        )

    def with_census(self, table: KeptTable, census: pa.Table) -> KeptTable:
        name = f"{KEPT}/{table.side}/census_{secrets.token_hex(8)}.parquet"
        (self.files.folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(census, self.files.folder / name, compression="zstd")
        sealed = StoredFile.seal(self.files.folder, name)
        for folder in (self.files.folder / name).parents[:2]:
            flush(folder)
        return table.model_copy(update={"census": sealed, "census_method": census_method()})

    def _write(self, table: KeptTable, relations: Sequence[str]) -> dict[int, list[StoredFile]]:
        stem, store = secrets.token_hex(8), self.files.folder
        try:
            with as_input_errors(table.relation.label):
                parts = {"relations": relations, "date_type": table.relation.types["date"]}
                self.files.session.run("store/write_days", folder=str(self.scratch / stem), **parts)
        except duckdb.IOException as error:
            raise OSError(reason(error)) from None
        (store / KEPT / table.side).mkdir(parents=True, exist_ok=True)
        written: dict[int, list[StoredFile]] = {}
        for path in sorted((self.scratch / stem).glob("*/*.parquet")):
            day = int(path.parent.name.partition("=")[2])
            files = written.setdefault(day, [])
            name = f"{KEPT}/{table.side}/{name_of_day(table, day) or 0}_{stem}_{len(files)}.parquet"
            path.rename(store / name)
            files.append(StoredFile.seal(store, name))
        return written
