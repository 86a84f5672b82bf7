"""Delta tables. A remote one is read from local copies of its log and its live files, like any other object."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from ..errors import InputError, SourceUnavailable
from .arrow_rows import spooled
from .disks import Entry, LocalDisk
from .finding import DELTA_LOG, below
from .protocol import Opened, Request
from .selection import date_bounds, filtered, named, refuse_query


@dataclass(frozen=True)
class DeltaTable:
    folder: Entry

    @property
    def _label(self) -> str:
        return f"The Delta table {self.folder.path.name}"

    def table_names(self, request: Request) -> None:
        return None

    def open(self, request: Request) -> Iterator[Opened]:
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
            predicate = str(session.render("sources/within_dates", dates=dates)) if dates else None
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
