"""Opens files, databases and data frames as tables in a session. Nothing is ever written to them."""

import glob
import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import duckdb
import pyarrow as pa

from ..errors import InputError, SourceUnavailable, listed
from ..layouts.spec import TableSpec
from ..layouts.table import FILE_MODEL, Table, plain
from ..session import Session, Sql, as_input_errors, reason
from . import files
from .frames import as_arrow
from .text_files import TextFile, open_csv
from .workbooks import open_sheet, sheet_names

LOCK_PATIENCE_SECONDS = 30.0


@dataclass(frozen=True)
class _Opened:
    relation: str
    label: str
    separator: str | None = None
    zones: dict[str, str] = field(default_factory=dict)


def _label(paths: list[Path]) -> str:
    return paths[0].name + (f" (and {len(paths) - 1} more like it)" if len(paths) > 1 else "")


def _added_by_folders(path: Path, own: Collection[str]) -> list[str]:
    """A file's own column comes before a folder of the same name."""
    return [key for key in files.partitions(path) if key.casefold() not in map(str.casefold, own)]


class Sources:
    def __init__(self, session: Session, vocabulary: Collection[str], slices: list[str]) -> None:
        self.session = session
        self._slices = tuple(slices)
        self._vocabulary = vocabulary
        self._databases: dict[Path, str] = {}
        self._signatures: dict[Path, files.Signature] = {}

    def open(self, spec: TableSpec, section: str) -> list[Table]:
        """One table for each group of files that are alike. `section` is also the usual table name."""
        tables = []
        for opened in self._open_each(spec, section):
            relation = opened.relation
            with as_input_errors(opened.label):
                if spec.where:
                    relation = self._filtered(opened, spec.where, section)
                types = self.session.types(relation)
            tables.append(
                Table(relation, opened.label, section, spec, types, opened.separator, self._slices, opened.zones)
            )
        return tables

    def table_names(self, path: Path) -> list[str]:
        """The tables of a database, or the sheets of a workbook."""
        if files.kind_of(path) == "sheet":
            return sheet_names(path)
        rows = self.session.rows("reading/tables", database=self._attach(path))
        return [row["name"] if row["schema"] == "main" else f"{row['schema']}.{row['name']}" for row in rows]

    def check_unchanged(self) -> None:
        """Files are read more than once, so one that was rewritten meanwhile would mix two versions."""
        if changed := [p for p, now in files.signatures(self._signatures).items() if now != self._signatures[p]]:
            raise SourceUnavailable(f"{_label(changed)} changed while it was being read. Try again.")

    def _open_each(self, spec: TableSpec, section: str) -> Iterator[_Opened]:
        given = spec.source
        if isinstance(given, Mapping):
            for name, source in given.items():
                for opened in self._open_each(spec.model_copy(update={"source": source}), section):
                    yield replace(opened, relation=self._named(opened.relation, str(name)))
            return
        paths: dict[Path, None] = {}
        for source in given if isinstance(given, list | tuple) else [given]:
            if isinstance(source, str | os.PathLike):
                paths |= dict.fromkeys(files.find_files(source))
            else:
                table = as_arrow(source, section)
                # UTC is how times are stored, and says nothing about the business.
                zones = {f.name: f.type.tz for f in table.schema if getattr(f.type, "tz", None) not in (None, "UTC")}
                yield _Opened(self._named(self.session.register(table), "model"), f"The {section} table", zones=zones)
        by_kind = defaultdict(list)
        for path in paths:
            by_kind[files.kind_of(path)].append(path)
        if spec.query and len(by_kind["database"]) < len(paths):
            raise InputError(f"`{section}.query` works on a DuckDB file. For other files, use `where`.")
        self._signatures |= files.signatures(path for path in paths if path not in by_kind["database"])
        models = files.model_names(list(paths))
        for path in by_kind["database"]:
            yield self._open_database(path, spec, section, models[path] if len(paths) > 1 else None)
        yield from self._open_parquet(by_kind["parquet"], models)
        yield from self._open_text(by_kind["text"] + by_kind["sheet"], models, spec, section)

    def _named(self, relation: str, model: str) -> str:
        known = FILE_MODEL in self.session.types(relation)
        return self.session.define("reading/named", relation=relation, model=model, replace=known)

    def _filtered(self, opened: _Opened, where: str, section: str) -> str:
        try:
            self._require_one_select(self.session.render("select", relation=opened.relation, where=Sql(where)))
            return self.session.define("select", relation=opened.relation, where=Sql(where))
        except duckdb.Error as error:
            hint = " Its columns are text: use try_cast(column AS INTEGER)." if opened.separator else ""
            raise InputError(f"`{section}.where` fails on {opened.label}: {reason(error)}{hint}") from None

    def _require_one_select(self, query: str) -> None:
        statements = self.session.connection.extract_statements(query)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise InputError("`query` must be a single SELECT, and `where` a single condition.")

    def _attach(self, path: Path) -> str:
        path = path.resolve()
        deadline, pause = time.monotonic() + LOCK_PATIENCE_SECONDS, 0.05
        while path not in self._databases:
            name = self.session.new_name("database")
            try:
                self.session.connection.execute(self.session.render("reading/attach", name=name), [str(path)])
                self._databases[path] = name
            except duckdb.Error as error:
                if "Unique file handle" in str(error):
                    raise InputError(
                        f"{path.name} is open in this process. Close that connection first, or pass its "
                        "tables, as in connection.table('forecasts')."
                    ) from None
                if not any(words in str(error) for words in ("set lock", "used by another process")):
                    raise InputError(f"{path.name} cannot be opened: {reason(error)}") from None
                if time.monotonic() > deadline:
                    raise SourceUnavailable(f"{path.name} is held by a writer. Try again when it is done.") from None
                time.sleep(pause := min(2 * pause, 1.0))
        return self._databases[path]

    def _open_database(self, path: Path, spec: TableSpec, section: str, model: str | None) -> _Opened:
        database = self._attach(path)
        if spec.query:
            label, name = f"The {section} query on {path.name}", self.session.new_name("query")
            with as_input_errors(label):
                self._require_one_select(spec.query)
                self.session.run("reading/query", database=database, name=name, query=Sql(spec.query))
            return _Opened(self._named(name, model or path.stem), label)
        wanted, names = spec.table or section, self.table_names(path)
        table = next((name for name in names if name.casefold() == wanted.casefold().removeprefix("main.")), None)
        if table is None:
            raise InputError(
                f"{path.name} has no table {wanted!r}. It has {listed(names, 20) or 'none'}. "
                f"Name one with `table` in [{section}]."
            )
        row = self.session.rows("reading/tables", database=database)[names.index(table)]
        label = f"{path.name}, table {table}"
        with as_input_errors(label):
            relation = self.session.define("reading/database_table", database=database, **row)
            return _Opened(self._named(relation, model or table), label)

    def _open_parquet(self, paths: list[Path], models: dict[Path, str]) -> Iterator[_Opened]:
        by_model = defaultdict(list)
        for path in paths:
            by_model[models[path], tuple(files.partitions(path))].append(path)
        for (model, _), group in by_model.items():
            with as_input_errors(_label(group)):
                relation = self.session.define("reading/parquet", paths=[glob.escape(str(path)) for path in group])
                added = _added_by_folders(group[0], self.session.types(relation))
                folders = pa.Table.from_pylist([{"__file": str(path), **files.partitions(path)} for path in group])
                parts = {"relation": relation, "added": added, "folders": self.session.register(folders)}
                relation = self.session.define("reading/partitioned", stored=False, **parts)
                yield _Opened(self._named(relation, model), _label(group))

    def _open_text(
        self, paths: list[Path], models: dict[Path, str], spec: TableSpec, section: str
    ) -> Iterator[_Opened]:
        vocabulary = {*self._vocabulary, *map(plain, spec.theirs(*spec.columns))}
        alike = defaultdict(list)
        for path in paths:
            try:
                if files.kind_of(path) == "sheet":
                    file = open_sheet(path, spec.table, section, vocabulary)
                else:
                    file = open_csv(path, spec.encoding, vocabulary)
            except PermissionError:
                raise InputError(f"{path} cannot be read: permission denied.") from None
            if file is not None:
                alike[file.names, file.separator, tuple(files.partitions(path))].append(file)
            elif len(paths) == 1:
                raise InputError(f"{path.name} is empty. It needs a header row and data.")
        for group in alike.values():
            yield _Opened(self._load_text(group, models), _label([file.path for file in group]), group[0].separator)

    def _load_text(self, group: list[TextFile], models: dict[Path, str]) -> str:
        failures: list[InputError] = []
        own = group[0].names
        added = _added_by_folders(group[0].path, own)
        schema = pa.schema([(name, pa.string()) for name in (*own, *added, FILE_MODEL)])

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                for file in group:
                    constants = [*map(files.partitions(file.path).get, added), models[file.path]]
                    for batch in file.batches:
                        repeated = [pa.repeat(value, len(batch)) for value in constants]
                        yield pa.record_batch(batch.columns + repeated, schema)
            except InputError as error:
                # DuckDB would wrap it in an error of its own.
                failures.append(error)

        stream = self.session.register(pa.RecordBatchReader.from_batches(schema, batches()))
        relation = self.session.define("reading/text", stored=True, relation=stream, columns=own)
        if failures:
            raise failures[0]
        return relation
