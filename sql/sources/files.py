"""Data files, local or in an object store. Those with the same columns become one table."""

import glob
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import pyarrow as pa

from ...metrics.findings import Note, NoteKind
from ..errors import InputError, listed
from ..session import as_input_errors
from .arrow_rows import MOST_STORED_COLUMNS, stored
from .disks import DiskEntry, LocalDisk
from .formats.arrow_files import open_arrow
from .formats.table_file import Kind, TableFile, kind_of
from .formats.text_files import open_csv
from .formats.workbooks import open_sheet, sheet_names
from .names import FILE_MODEL, FILE_ORIGIN, date_in_name, model_names, partitions
from .narrowing import filtered, refuse_query
from .protocol import Opened, SourceRequest


@dataclass(frozen=True)
class _File:
    path: Path
    """Where it can be read."""
    added: dict[str, str | None]
    """The columns that its name and folders stand for."""

    def columns(self, own: Collection[str] = ()) -> tuple[str, ...]:
        """A file's own column comes before a folder of the same name."""
        folded = {name.casefold() for name in own}
        return tuple(name for name in self.added if name.casefold() not in folded)


def label_of(paths: list[Path]) -> str:
    return paths[0].name + (f" (and {len(paths) - 1} more like it)" if len(paths) > 1 else "")


def note_left_out(request: SourceRequest, paths: Collection[PurePath]) -> None:
    if paths:
        what = listed(path.name for path in paths)
        request.ledger.notes.append(Note(kind=NoteKind.FILES_LEFT_OUT, what=what, n=len(paths)))


@dataclass(frozen=True)
class Files:
    entries: list[DiskEntry]

    def table_names(self, request: SourceRequest) -> list[str] | None:
        first = self.entries[0]
        if len(self.entries) > 1 or kind_of(first.path) is not Kind.SHEET:
            return None
        first.disk.fetch([first])
        return sheet_names(first.disk.local(first.path))

    def open(self, request: SourceRequest) -> Iterator[Opened]:
        refuse_query(request)
        files = self._wanted(request)
        parquet = [file for file in files if kind_of(file.path) is Kind.PARQUET]
        groups, for_arrow = _by_schema(request, parquet) if parquet else ([], [])
        for group in groups:
            yield filtered(request, _open_parquet(request, group))
        streamed = for_arrow + [file for file in files if kind_of(file.path) is not Kind.PARQUET]
        tables = [(file, _open_file(request, file.path)) for file in streamed]
        if len(self.entries) == 1 and tables and tables[0][1] is None:
            raise InputError(f"{files[0].path.name} is empty. It needs a header row and data.")
        note_left_out(request, [file.path for file, table in tables if table is None])
        alike = defaultdict(list)
        for file, table in tables:
            if table:
                alike[table.schema, table.separator, file.columns()].append((file, table))
        for members in alike.values():
            yield filtered(request, _load(request, members))

    def _wanted(self, request: SourceRequest) -> list[_File]:
        """Those that the run has not taken in before, fetched. One is always read, to show the layout."""
        models = model_names([entry.path for entry in self.entries])
        settings = request.spec.model_dump_json(exclude={"source", "options", "endpoint", "timeout"})
        new = []
        for entry in self.entries:
            facts = (request.section, settings, entry.disk.shown(entry.path), entry.stamp, models[entry.path])
            signature = hashlib.blake2b(repr(facts).encode(), digest_size=16).hexdigest()
            request.ledger.signatures[request.section].add(signature)
            if signature not in request.needs.taken:
                new.append(entry)
        new = new or self.entries[-1:]
        request.ledger.passed_over[request.section] += len(self.entries) - len(new)
        request.ledger.stamps |= {Path(each.path): each.stamp for each in new if isinstance(each.disk, LocalDisk)}
        for disk in dict.fromkeys(entry.disk for entry in new):
            disk.fetch(entry for entry in new if entry.disk is disk)
        files = []
        for entry in new:
            added = {**partitions(entry.path), FILE_MODEL: models[entry.path]}
            if date := date_in_name(entry.path):
                added[FILE_ORIGIN] = date.isoformat()
            files.append(_File(entry.disk.local(entry.path), added))
        return files


def _escaped(files: list[_File]) -> list[str]:
    return [glob.escape(str(file.path)) for file in files]


def _by_schema(request: SourceRequest, files: list[_File]) -> tuple[list[list[_File]], list[_File]]:
    """Pieces of different types stay apart, or an id would be 0 in one and 0.0 in the next."""
    with as_input_errors(f"A file of the {request.section}" if len(files) > 1 else files[0].path.name):
        rows = request.session.rows("sources/parquet_schemas", paths=_escaped(files))
    schemas = {Path(row["file_name"]): row for row in rows}
    alike = defaultdict(list)
    for file in files:
        if not schemas[file.path]["needs_arrow"]:
            alike[schemas[file.path]["columns"], file.columns()].append(file)
    return list(alike.values()), [file for file in files if schemas[file.path]["needs_arrow"]]


def _open_parquet(request: SourceRequest, group: list[_File]) -> Opened:
    session, label = request.session, label_of([file.path for file in group])
    same, by_file = {}, {}
    with as_input_errors(label):
        own = session.types(session.define("sources/parquet", paths=_escaped(group[:1]), same={}, by_file={}))
        for name in group[0].columns(own):
            values = [file.added[name] for file in group]
            if len(set(values)) == 1:
                same[name] = values[0]
            else:
                by_file[name] = values
        relation = session.define("sources/parquet", paths=_escaped(group), same=same, by_file=by_file)
    return Opened(relation=relation, label=label)


def _open_file(request: SourceRequest, path: Path) -> TableFile | None:
    if kind_of(path) is Kind.SHEET:
        return open_sheet(path, request.spec.table, request.section, request.hints.header)
    if kind_of(path) is Kind.TEXT:
        return open_csv(path, request.spec.encoding, request.hints.header)
    return open_arrow(path)


def _load(request: SourceRequest, group: list[tuple[_File, TableFile]]) -> Opened:
    first_file, first = group[0]
    added = [pa.field(name, pa.string()) for name in first_file.columns(first.schema.names)]
    schema = pa.schema([*first.schema, *added])

    def batches() -> Iterator[pa.RecordBatch]:
        for file, table in group:
            values = [pa.scalar(file.added[column.name], column.type) for column in added]
            for batch in table.batches:
                yield pa.record_batch(batch.columns + [pa.repeat(value, len(batch)) for value in values], schema)

    label = label_of([file.path for file, _ in group])
    with as_input_errors(label):
        if len(schema) > MOST_STORED_COLUMNS:
            cells = pa.Table.from_batches(batches(), schema)
            return Opened(relation=request.session.register(cells), label=label, separator=first.separator, cells=cells)
        relation = stored(request.session, schema, batches())
    return Opened(relation=relation, label=label, separator=first.separator)
