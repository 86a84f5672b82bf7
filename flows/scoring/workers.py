"""The threads that score chunks."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from ...metrics import Poisson
from ...metrics.kernels.compiled import THREADS, keep_to_this_thread

CHUNKS_AT_ONCE = min(THREADS, 4)
"""Kernels use every core within a chunk, so more chunks would cost memory and gain little."""


def start_kernels() -> None:
    """numba takes a third of a second to start, which it can spend while DuckDB reads."""
    threading.Thread(target=Poisson(1).score, args=[1]).start()


@contextmanager
def scoring_pool(tasks: int = 0) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue on a failure. Where its `tasks` keep every core busy, kernels start no threads."""
    is_full = CHUNKS_AT_ONCE == THREADS and tasks >= 2 * THREADS
    pool = ThreadPoolExecutor(CHUNKS_AT_ONCE, initializer=keep_to_this_thread if is_full else None)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
