"""PostgreSQL, SQLite and any other database with an ADBC driver. The server filters; the rows are fetched once."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from ...errors import InputError
from ...session import Session, Sql, traced
from ..arrow_rows import spooled
from ..formats.table_file import text_schema, tidied
from ..narrowing import NOT_ONE_SELECT, date_bounds, named, table_among
from ..patience import retried
from ..protocol import Opened, SourceRequest
from .connection import AdbcConnection
from .drivers import COLUMN_AS_IS, Driver

Answer = TypeVar("Answer")


class Database:
    def __init__(self, session: Session, driver: Driver, timeout: float) -> None:
        self._session, self._driver, self._timeout = session, driver, timeout
        self._connection: AdbcConnection | None = None
        self._tables: dict[str, Sql] | None = None
        session.on_close.callback(self._disconnect)

    def table_names(self, request: SourceRequest) -> list[str]:
        return list(self._listed())

    def open(self, request: SourceRequest) -> Iterator[Opened]:
        spec, home = request.spec, self._driver.label
        table, model, label = None, "model", f"{home}, the {request.section} query"
        if not spec.query:
            model = spec.table or request.section
            if not (table := self._driver.unlisted_table(model)):
                model = table_among(self.table_names(request), request, home)
                table = self._listed()[model]
            label = f"{home}, table {model}"
        relation = self._connected(lambda connection: self._fetch(connection, request, table))
        opened = Opened(relation=relation, label=label, separator="," if self._driver.gives_text else None)
        yield named(self._session, opened, model)

    def _listed(self) -> dict[str, Sql]:
        def list_tables(connection: AdbcConnection) -> dict[str, Sql]:
            def run(step: str) -> pa.Table:
                with connection.native.cursor() as cursor:
                    cursor.execute(str(self._session.render(step)))
                    return cursor.fetch_arrow_table()

            return connection.ask(lambda: self._driver.tables(connection.native, run))

        if self._tables is None:
            self._tables = self._connected(list_tables)
        return self._tables

    def _fetch(self, connection: AdbcConnection, request: SourceRequest, table: Sql | None) -> str:
        spec, driver = request.spec, self._driver
        parts = {
            "table": table,
            "query": spec.query and Sql(spec.query.strip().rstrip(";")),
            "where": spec.where and Sql(spec.where),
        }
        probe = self._session.render("sources/remote_rows", columns=(), dates=None, no_rows=True, **parts)
        schema, nothing = connection.rows(probe)
        if any(map(len, list(nothing))):
            raise InputError(NOT_ONE_SELECT)
        text_schema(driver.label, schema.names)
        columns = [(driver.spelled(column.name), driver.reading(column)) for column in schema]
        if dates := date_bounds(request, schema):
            dates = replace(dates, column=driver.spelled(dates.column))
        if all(reading == COLUMN_AS_IS for _, reading in columns):
            columns = []
        query = self._session.render("sources/remote_rows", columns=columns, dates=dates, no_rows=False, **parts)
        with traced("sources/remote_rows", query):
            schema, batches = connection.rows(query)
            if driver.gives_text:
                schema = text_schema(driver.label, schema.names)
                batches = (tidied(batch.cast(schema).columns, schema) for batch in batches)
            return spooled(self._session, schema, batches)

    def _connected(self, work: Callable[[AdbcConnection], Answer]) -> Answer:
        """Work that fails is begun again from its start, on a new connection."""

        def attempt() -> Answer:
            try:
                if self._connection is None:
                    self._connection = AdbcConnection(self._driver, self._timeout)
                    if self._driver.begin:
                        self._connection.execute(self._session.render(self._driver.begin))
                return work(self._connection)
            except BaseException:
                self._disconnect()
                raise

        return retried(attempt)

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()
