"""DuckDB files, attached read-only."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb

from ..errors import InputError, SourceUnavailable
from ..session import Session, Sql, as_input_errors, reason
from .narrowing import filtered, named, require_one_select, table_among
from .protocol import Opened, SourceRequest

LOCK_PATIENCE_SECONDS = 30.0
"""A nightly load holds its lock briefly. Past this, the run fails and is retried."""
_LONGEST_PAUSE_SECONDS = 1.0
_RESERVED = ("main", "memory", "system", "temp", "information_schema", "pg_catalog", "")


class NotDuckDb(InputError):
    """The file is something else, so it is safe to look inside."""


def attach(session: Session, path: Path) -> str:
    """The name under which the file's tables can be queried."""
    name = session.new_name("database")
    deadline, pause = time.monotonic() + LOCK_PATIENCE_SECONDS, 0.05
    while True:
        try:
            session.connection.execute(session.render("sources/attach", name=name), [str(path)])
            return name
        except duckdb.Error as error:
            if "Unique file handle" in str(error):
                raise InputError(
                    f"{path.name} is open in this process. Close that connection first, or pass its "
                    "tables, as in connection.table('forecasts')."
                ) from None
            if not any(words in str(error) for words in ("set lock", "used by another process")):
                raise NotDuckDb(f"{path.name} cannot be opened: {reason(error)}") from None
            if time.monotonic() > deadline:
                raise SourceUnavailable(f"{path.name} is held by a writer. Try again when it is done.") from None
            time.sleep(pause := min(2 * pause, _LONGEST_PAUSE_SECONDS))


class DuckDbFile:
    def __init__(self, session: Session, path: Path) -> None:
        self._session, self._path, self._name = session, path, attach(session, path)
        self._tables = {
            row["name"] if row["schema"] == "main" else f"{row['schema']}.{row['name']}": row
            for row in session.rows("sources/tables", database=self._name)
        }

    def table_names(self, request: SourceRequest) -> list[str]:
        return list(self._tables)

    def open(self, request: SourceRequest) -> Iterator[Opened]:
        session, spec, file = self._session, request.spec, self._path.name
        if spec.query:
            label, model = f"The {request.section} query on {file}", self._path.stem
            with as_input_errors(label):
                require_one_select(session, spec.query)
                relation = self._stored(Sql(spec.query))
        else:
            if spec.table and spec.table.casefold().startswith("main."):
                request = replace(request, spec=spec.model_copy(update={"table": spec.table.partition(".")[2]}))
            model = table_among(list(self._tables), request, file)
            label = f"{file}, table {model}"
            with as_input_errors(label):
                relation = self._table(model)
        yield filtered(request, named(session, Opened(relation=relation, label=label), model))

    def _table(self, name: str) -> str:
        try:
            return self._session.define("sources/database_table", database=self._name, **self._tables[name])
        except (duckdb.BinderException, duckdb.CatalogException):
            return self._stored(self._session.render("sources/database_table", database=None, **self._tables[name]))

    def _stored(self, query: Sql) -> str:
        name = self._session.new_name("query")
        with self._under_own_name() as database:
            self._session.run("sources/query", database=database, name=name, query=query)
        return name

    @contextmanager
    def _under_own_name(self) -> Iterator[str]:
        """dbt's views name their catalog after the file. Only for a moment, as another file may share the name."""
        own = self._path.name.partition(".")[0]
        if own.casefold() in (*_RESERVED, self._name):
            yield self._name
            return
        self._session.run("sources/rename", old=self._name, new=own)
        yield own
        self._session.run("sources/rename", old=own, new=self._name)
