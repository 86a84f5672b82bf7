"""How hot loops are compiled and spread over the cores."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .disk_cache import disk_cache

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]
Function = TypeVar("Function", bound=Callable[..., Any])

THREADS: int = numba.config.NUMBA_NUM_THREADS
_VALUES_WORTH_A_THREAD = 1 << 15


_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_thread = threading.local()


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    compiled = numba.njit(**_OPTIONS, forceinline=True)(function)
    compiled._cache = disk_cache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """A part of kernels, which Python never calls. It needs no wrapper and no cache, so it compiles sooner."""
    return cast(Function, numba.njit(**_OPTIONS, no_cpython_wrapper=True)(function))


def keep_to_this_thread() -> None:
    """For a thread of a pool that already uses every core."""
    _thread.is_alone = True


def over_rows(work: Callable[..., object], rows: int, *arguments: object, width: int = 1) -> None:
    """Call `work(start, stop, *arguments)` on slices that cover the rows, each `width` values wide.

    Plain threads, unlike numba's own, are safe under Dask, Prefect and fork.
    """
    slices = min(rows, rows * width // _VALUES_WORTH_A_THREAD, 8 * THREADS)
    if slices <= 1 or THREADS == 1 or getattr(_thread, "is_alone", False):
        work(0, rows, *arguments)
        return
    edges = [rows * index // slices for index in range(slices + 1)]
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda start, stop: work(start, stop, *arguments), edges[:-1], edges[1:]))


def frozen(values: NDArray[Any]) -> NDArray[Any]:
    """A read-only view. numba would otherwise compile again for each mix of writable inputs."""
    view = values.view()
    view.flags.writeable = False
    return view


def flat(values: ArrayLike) -> Floats:
    """The one array type that kernels take: contiguous, read-only, float64, one-dimensional."""
    return frozen(np.ascontiguousarray(values, dtype=np.float64).reshape(-1))


@inner
def pick(values: Floats, row: int) -> float:
    """A row's value, where a single value stands for every row."""
    value: float = values[row if values.size > 1 else 0]
    return value


@inner
def total_of(values: Floats) -> float:
    """`values.sum()` in a kernel would load SciPy's linear algebra at every start."""
    total = 0.0
    for value in values:
        total += value
    return total
