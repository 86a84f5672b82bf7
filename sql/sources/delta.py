"""Delta tables. A remote one is read from local copies of its log and its live files, like any other object."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import duckdb
import pyarrow as pa

from ..errors import InputError, SourceUnavailable
from ..session import Sql
from .arrow_rows import spooled
from .disks import DiskEntry, LocalDisk
from .finding import DELTA_LOG, below
from .narrowing import date_bounds, filtered, named, refuse_query, require_one_select
from .protocol import Opened, SourceRequest


def _kept_partitions(request: SourceRequest, table: Any) -> dict[str, list[Sql]]:
    """DuckDB decides, so that `where` means the same as on any file. Empty unless it needs only partition columns."""
    session, names = request.session, table.metadata().partition_columns
    if not (request.spec.where and names):
        return {}
    actions = pa.table(table.get_add_actions(flatten=True))
    values = pa.table(
        {name: actions[f"partition.{name}"] for name in names if f"partition.{name}" in actions.schema.names}
    )
    # Both engines spell these types alike.
    exact = (pa.types.is_string, pa.types.is_string_view, pa.types.is_integer, pa.types.is_date)
    columns = [column.name for column in values.schema if any(is_kind(column.type) for is_kind in exact)]
    try:
        parts = {"relation": session.register(values), "where": Sql(request.spec.where)}
        require_one_select(session, session.render("select", **parts))
        return {
            name: [Sql(row["literal"]) for row in session.rows("sources/kept_partitions", column=name, **parts)]
            for name in columns
        }
    except duckdb.Error:
        return {}


@dataclass(frozen=True)
class DeltaTable:
    folder: DiskEntry

    @property
    def _label(self) -> str:
        return f"The Delta table {self.folder.path.name}"

    def table_names(self, request: SourceRequest) -> None:
        return None

    def open(self, request: SourceRequest) -> Iterator[Opened]:
        refuse_query(request)
        try:
            import deltalake
        except ImportError:
            raise InputError(f'{self._label} needs a reader. Install the extra: pip install ".[delta]"') from None
        disk, path, session = self.folder.disk, self.folder.path, request.session
        is_remote = not isinstance(disk, LocalDisk)
        if is_remote:
            log = [entry for listing in disk.children([path / DELTA_LOG]) for entry in listing if not entry.is_folder]
            disk.fetch(log + [entry for entry in below(disk, path / DELTA_LOG / "_sidecars") if not entry.is_folder])
        with self._explained():
            table = deltalake.DeltaTable(disk.local(path))
            dates = date_bounds(request, pa.schema(table.schema().to_arrow()))
            partitions = _kept_partitions(request, table)
            predicate = session.render("sources/delta_predicate", dates=dates, partitions=partitions).strip() or None
            live = self._live_files(table, predicate)
        if is_remote:
            self._fetch(live)
        with self._explained():
            rows = pa.RecordBatchReader.from_stream(table.scan(predicate=predicate))
            opened = Opened(relation=spooled(session, rows.schema, rows), label=self._label)
        yield filtered(request, named(session, opened, path.name))

    def _live_files(self, table: Any, predicate: str | None) -> set[Path]:
        home = self.folder.disk.local(self.folder.path).resolve()
        paths = pa.table(table.get_add_actions())["path"].to_pylist()
        if any("://" in unquote(path) or path.startswith("/") or ".." in Path(path).parts for path in paths):
            raise InputError(f"{self._label} keeps files outside its folder, as a shallow clone does. Copy them in.")
        return {Path(uri).relative_to(home) for uri in table.file_uris(file_pruning_predicate=predicate)}

    def _fetch(self, live: set[Path]) -> None:
        disk, home = self.folder.disk, self.folder.path
        disk.fetch(
            entry
            for entry in below(disk, home)
            if entry.path.relative_to(home) in live or entry.path.name.startswith("deletion_vector_")
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from deltalake.exceptions import DeltaError

        try:
            yield
        except (DeltaError, pa.ArrowException, FileNotFoundError) as error:
            cause = str(error).partition("\n")[0]
            if "not found" in cause.lower() and ".parquet" in cause:
                raise SourceUnavailable(f"{self._label} lacks a file that its log names: {cause}") from None
            raise InputError(f"{self._label} cannot be read: {cause}") from None
