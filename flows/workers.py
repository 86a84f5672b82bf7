"""The threads that score chunks."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from ..metrics import Poisson
from ..metrics.compiled import THREADS

CHUNKS_AT_ONCE = min(THREADS, 4)
"""Kernels use every core within a chunk, so more chunks would cost memory and gain little."""


@contextmanager
def scoring_pool() -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue on a failure. numba starts up in it while DuckDB reads."""
    pool = ThreadPoolExecutor(CHUNKS_AT_ONCE)
    try:
        pool.submit(Poisson(1).score, 1)
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
