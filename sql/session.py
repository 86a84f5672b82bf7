"""A private DuckDB connection that runs the project's .sql files."""

import functools
import itertools
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import jinja2
import pyarrow as pa

from .errors import InputError, without_logins

Row = dict[str, Any]
Answer = TypeVar("Answer")


class Sql(str):
    """Text that enters a query as it is. Any other text enters as an identifier."""


def identifier(name: object) -> Sql:
    return name if isinstance(name, Sql) else Sql('"' + str(name).replace('"', '""') + '"')


@jinja2.pass_context
def _bound(context: jinja2.runtime.Context, value: object) -> Sql:
    session: Session = context["session"]
    return session.bind(value)


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("queries")),
        undefined=jinja2.StrictUndefined,
        finalize=identifier,
        auto_reload=False,
    )
    # There may be no temporary folder to write in, or another user may own it.
    with suppress(OSError, RuntimeError):
        environment.bytecode_cache = jinja2.FileSystemBytecodeCache()
    environment.filters["bound"] = _bound
    return environment


def reason(error: Exception) -> str:
    """DuckDB's complaint without its echo of the query, which may hold what users keep private."""
    return without_logins(re.split(r"\n+LINE \d+:", str(error))[0].strip())


@contextmanager
def as_input_errors(label: str) -> Iterator[None]:
    """Turn DuckDB's complaints about a user's data into input errors. Lack of room is not one."""
    try:
        yield
    except (RuntimeError, OSError) as error:
        # While streaming, DuckDB reports Ctrl-C and SIGTERM as a plain error, which Prefect would retry.
        if re.search("Query interrupted|INTERRUPT Error", str(error)):
            raise KeyboardInterrupt from None
        raise
    except (duckdb.OutOfMemoryException, duckdb.InternalException):
        raise
    except duckdb.Error as error:
        if isinstance(error, duckdb.IOException) and "write" in str(error).lower():
            raise
        raise InputError(f"{label} cannot be read: {reason(error)}") from None


@contextmanager
def traced(step: str, text: str) -> Iterator[None]:
    """With SCORECAST_DEBUG set, print a step and its time. Values are bound, so they are not in the text."""
    started = time.perf_counter()
    try:
        yield
    finally:
        if os.environ.get("SCORECAST_DEBUG"):
            lines = "\n".join(line for line in without_logins(text).splitlines() if line.strip())
            print(f"-- {step}: {time.perf_counter() - started:.3f} s\n{lines}\n", file=sys.stderr)


class Session:
    """Runs a query by its file's name. `{{ name }}` is an identifier, `{{ value|bound }}` a bound value."""

    def __init__(self, scratch: Path, memory_limit: str, timezone: str | None = None) -> None:
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "memory_limit": memory_limit,
                "partitioned_write_flush_threshold": 100_000,
                "preserve_insertion_order": False,
                "python_enable_replacements": False,
                "temp_directory": str(scratch / "spill"),
            }
        )
        self.scratch = scratch
        self.on_close = ExitStack()
        self._thread = ThreadPoolExecutor(1)
        self._numbers = itertools.count()
        self.run("start", timezone=timezone or "UTC")

    def close(self) -> None:
        self.on_close.close()
        self._thread.shutdown()
        self.connection.close()

    def new_name(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def bind(self, value: object) -> Sql:
        # Views take no parameters, but they can read a variable that was set from one.
        name = self.new_name("value")
        self.connection.execute(f"SET VARIABLE {name} = ?", [value])
        return Sql(f"getvariable('{name}')")

    def register(self, table: object, name: str | None = None) -> str:
        """Name anything that gives an Arrow stream."""
        name = name or self.new_name("arrow")
        self.connection.register(name, table)
        return name

    def render(self, query: str, /, **parts: object) -> Sql:
        return Sql(_templates().get_template(f"{query}.sql").render(session=self, **parts))

    def _await(self, work: Callable[[], Answer]) -> Answer:
        """DuckDB may sit out Ctrl-C until a query ends, so it works in a thread while this one takes signals."""
        future = self._thread.submit(work)
        try:
            return future.result()
        finally:
            while not future.done():
                self.connection.interrupt()
                wait([future], timeout=0.05)

    def _execute(self, step: str, text: str) -> None:
        with traced(step, text):
            self._await(lambda: self.connection.execute(text))

    def run(self, query: str, /, **parts: object) -> None:
        self._execute(query, self.render(query, **parts))

    def define(self, query: str, /, *, stored: bool = False, **parts: object) -> str:
        """Name a query as a view, or as a table if `stored`."""
        name = self.new_name(query.rpartition("/")[2])
        self._execute(query, self.render("define", name=name, stored=stored, body=self.render(query, **parts)))
        return name

    def table(self, query: str, /, **parts: object) -> pa.Table:
        text = self.render(query, **parts)
        with traced(query, text):
            return self._await(self.connection.sql(text).to_arrow_table)

    def rows(self, query: str, /, **parts: object) -> list[Row]:
        rows: list[Row] = self.table(query, **parts).to_pylist()
        return rows

    def stream(self, query: str, batch_rows: int, /, **parts: object) -> pa.RecordBatchReader:
        text = self.render(query, **parts)
        with traced(f"{query}, until its first rows", text):
            return self.connection.sql(text).to_arrow_reader(batch_rows)

    def types(self, relation: str) -> dict[str, str]:
        """Each column's type, by name."""
        described = self.connection.sql(self.render("select", relation=relation, where=None))
        return dict(zip(described.columns, map(str, described.types), strict=True))
