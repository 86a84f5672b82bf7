"""numba's cache of compiled kernels, made to notice a change in any file that a kernel is built from."""

# `metrics` may not import pathlib.
# ruff: noqa: PTH113, PTH118, PTH123

import functools
import hashlib
import os
import re
from collections.abc import Callable
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys

_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _source(file: str) -> str:
    with open(file, encoding="utf-8") as text:
        return text.read()


@functools.cache
def _imported_by(file: str) -> set[str]:
    """The package's own files. In `from .a import b`, either `a` or `b` may be the file."""
    stems = []
    for dots, module, names in _RELATIVE_IMPORT.findall(_source(file)):
        stem = os.path.normpath(os.path.join(file, *[os.pardir] * len(dots), *module.split(".")))
        stems += [stem, *(os.path.join(stem, name) for name in ["__init__", *re.findall(r"\w+", names)])]
    return {f"{stem}.py" for stem in stems if os.path.isfile(f"{stem}.py")}


@functools.cache
def _stamp(file: str) -> str:
    """A digest of the file and of all that it imports, however indirectly."""
    files = {file}
    while more := set().union(*map(_imported_by, files)) - files:
        files |= more
    return hashlib.sha256("".join(map(_source, sorted(files))).encode()).hexdigest()


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first load all that it needs to compile, which takes a third of a second."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def disk_cache(function: Callable[..., Any]) -> Any:
    """numba stamps a kernel with its own file alone, though callees and constants from others are compiled in."""
    try:
        cache = _QuickCache(function)
        stamp = _stamp(function.__code__.co_filename)
    except (RuntimeError, OSError):
        # No folder can be written, as in a read-only install with no home. Each process then compiles for itself.
        return caching.NullCache()
    cache._cache_file = caching.IndexDataCacheFile(cache.cache_path, cache._impl.filename_base, stamp)
    return cache
