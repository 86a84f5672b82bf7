"""How long a server is waited for, and how often it is tried."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ..errors import SourceUnavailable

Answer = TypeVar("Answer")

CONNECT_SECONDS = 15
"""A server that is up accepts a connection at once, or after waking from sleep."""
RETRY_PAUSES = (0.5, 2.0)
"""Enough for a dropped connection or a failover. A scheduled run tries again on top of this."""


class ServerSilent(SourceUnavailable):
    """The timeout has passed, and trying again at once would only double the wait."""


def in_background(work: Callable[[], Answer]) -> Future[Answer]:
    """In a thread that can be given up, which a pool's cannot: a driver may block where no signal reaches it."""
    future: Future[Answer] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def retried(work: Callable[[], Answer]) -> Answer:
    for pause in RETRY_PAUSES:
        try:
            return work()
        except ServerSilent:
            raise
        except SourceUnavailable:
            time.sleep(pause)
    return work()
