"""Settings that suit a process which is all ours, and that a library must not make for its caller."""

import ctypes
import gc
import os
import platform
import sys

_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3
_HEAP_BYTES = 64 << 20
"""The size of each heap that glibc gives a thread."""


class WithoutPandas:
    """pyarrow imports pandas wherever it is installed, only to ask whether a value is a data frame."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The scorecast command does not use pandas", name=name)


def _reuse_freed_memory() -> None:
    """glibc would hand each chunk's arrays back to the system, which clears the same pages for the next."""
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        library.mallopt(_M_TOP_PAD, _HEAP_BYTES)
        library.mallopt(_M_MMAP_THRESHOLD, _HEAP_BYTES // 2)


def tune_process() -> None:
    # With no home folder, numba would keep its kernels in a new folder named "~".
    if os.path.expanduser("~") == "~":  # noqa: PTH111
        os.environ["HOME"] = os.devnull
    # Otherwise NumPy's and SciPy's idle threads spin while the rest is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage.
    gc.set_threshold(500_000)
    _reuse_freed_memory()
    if not any(argument.startswith("--dask") for argument in sys.argv):
        sys.meta_path.insert(0, WithoutPandas)
