"""One connection through an ADBC driver, with a limit on every wait and errors that hold no secret."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from typing import Any, TypeVar

import pyarrow as pa

from ...errors import InputError, SourceUnavailable
from ..patience import ServerSilent, in_background
from .drivers import Driver

Answer = TypeVar("Answer")

_PASSING_STATES = ("08", "40", "53", "57", "58")
"""SQLSTATE classes: a lost connection, a rollback, a lack of resources, a shutdown, a failure of the system."""
_REFUSED = re.compile(
    r"authentication failed|no password supplied|pg_hba\.conf|does not exist|permission denied|invalid .*option"
    r"|invalid \w+ value|certificate|not permitted to log in",
    re.IGNORECASE,
)
_LOST = re.compile(
    r"connection (?:to server|refused|reset|not open)|closed the connection|terminating connection|no connection"
    r"|could not (?:receive|send|translate)|SSL SYSCALL|database is locked|timed? ?out|broken pipe",
    re.IGNORECASE,
)
_NOISE = re.compile(r"^[A-Z_]+: |\[libpq\] |Query was:.*|LINE \d+:.*")
_CLOSING_SECONDS = 1.0


class AdbcConnection:
    def __init__(self, driver: Driver, timeout: float) -> None:
        self._driver, self._timeout = driver, timeout
        self._cursor: Any = None
        self._pending: Future[Any] = Future()
        self.native = self.ask(driver.connect, connecting=True)

    def ask(self, work: Callable[[], Answer], connecting: bool = False) -> Answer:
        self._pending = in_background(work)
        answer: Answer = self._answer(connecting)
        return answer

    def _answer(self, connecting: bool = False) -> Any:
        if not wait([self._pending], self._timeout).done:
            raise ServerSilent(
                f"{self._driver.label} sent nothing for {self._timeout:g} seconds. "
                "Check the server, or raise `timeout` if the query is slow."
            )
        error = self._pending.exception()
        if error is None:
            return self._pending.result()
        raise error if isinstance(error, InputError | MemoryError) else self._explained(error, connecting) from None

    def _explained(self, error: BaseException, connecting: bool) -> Exception:
        label = self._driver.label
        cause = _NOISE.sub("", self._driver.secrets.struck_from(error)).strip()
        state = getattr(error, "sqlstate", None) or ""
        status = getattr(getattr(error, "status_code", None), "name", "")
        if connecting and "[Driver Manager]" in str(error) and status in ("NOT_FOUND", "INTERNAL"):
            return self._driver.not_installed()
        if connecting and "URI" in str(error):
            return InputError(f"{label}: the driver does not take this address. Check its parameters and `options`.")
        if connecting and (_REFUSED.search(str(error)) or status in ("UNAUTHENTICATED", "UNAUTHORIZED")):
            return InputError(f"{label} refused the connection. Check the user, password and database: {cause}")
        if state.startswith(_PASSING_STATES) or (not state and (_LOST.search(cause) or status in ("IO", "TIMEOUT"))):
            what = "cannot be reached" if connecting else "was lost while it was being read"
            return SourceUnavailable(f"{label} {what}: {cause}")
        return InputError(f"{label} cannot be read: {cause}")

    def rows(self, query: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        """The next batch is fetched while the caller works on this one."""

        def start() -> pa.RecordBatchReader:
            if self._cursor:
                self._cursor.close()
            self._cursor = self.native.cursor()
            self._cursor.execute(str(query))
            return self._cursor.fetch_record_batch()

        def batches() -> Iterator[pa.RecordBatch]:
            stream = iter(reader)
            batch = self.ask(lambda: next(stream, None))
            while batch is not None:
                self._pending = in_background(lambda: next(stream, None))
                yield batch
                batch = self._answer()

        reader = self.ask(start)
        return reader.schema, batches()

    def execute(self, statement: str) -> None:
        def run() -> None:
            with closing(self.native.cursor()) as cursor:
                cursor.adbc_statement.set_sql_query(str(statement))
                cursor.adbc_statement.execute_update()

        self.ask(run)

    def close(self) -> None:
        """Stops any query that still runs. A server that does not answer is left behind."""

        def finish() -> None:
            if self._cursor and not self._pending.done():
                with suppress(Exception):
                    self._cursor.adbc_cancel()
            wait([self._pending])
            with closing(self.native):
                if self._cursor:
                    self._cursor.close()

        wait([in_background(finish)], _CLOSING_SECONDS)
