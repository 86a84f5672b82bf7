"""Finds the metrics that the settings name."""

import functools
import hashlib
import inspect
import pkgutil
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from ..metrics.catalog import Catalog, Metric, built_in
from ..metrics.catalog.custom import as_metric
from .errors import InputError
from .scores.tables import reserved_names


@dataclass(frozen=True)
class MetricReference:
    """Such as `our_package.scores:cost`. Any process can load it, so it also serves on Dask."""

    path: str
    folder: Path | None = None
    """That of the settings file, which is searched after the installed packages."""


def _own_modules(module: ModuleType, found: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """The module, and those that it draws on from its own package or folder."""
    found[module.__name__] = module
    for value in vars(module).values():
        other = inspect.getmodule(value)
        if other and other.__name__ not in found and getattr(other, "__file__", None) and _is_near(other, module):
            _own_modules(other, found)
    return found


def _is_near(one: ModuleType, other: ModuleType) -> bool:
    same_package = one.__name__.partition(".")[0] == other.__name__.partition(".")[0]
    return same_package or Path(str(one.__file__)).parent == Path(str(other.__file__)).parent


@functools.cache
def _load(name: str, reference: MetricReference) -> Metric:
    if reference.folder and str(reference.folder) not in sys.path:
        sys.path.append(str(reference.folder))
    try:
        given = pkgutil.resolve_name(reference.path)
        modules = _own_modules(sys.modules[reference.path.partition(":")[0]], {})
    except Exception as error:
        raise InputError(
            f"The metric {name!r} cannot be loaded from {reference.path!r} ({type(error).__name__}: {error}). "
            'Name a function that can be imported, as in "our_package.scores:cost".'
        ) from None
    files = [getattr(module, "__file__", None) for _, module in sorted(modules.items())]
    code = reference.path.encode() + b"".join(Path(file).read_bytes() for file in files if file)
    return _checked(name, given, hashlib.blake2b(code, digest_size=8).hexdigest())


def _checked(name: str, given: object, version: str = "") -> Metric:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in reserved_names():
        raise InputError(f"A metric cannot be called {name!r}. Give it a new name of a to z, digits and _.")
    if not (isinstance(given, Metric) or callable(given)):
        raise InputError(f"The metric {name!r} must be a function of a forecast and the actuals.")
    return as_metric(name, given, version)


def catalog_with(metrics: Mapping[str, object], rank_by: str) -> Catalog:
    own = []
    for name, given in metrics.items():
        reference = MetricReference(given) if isinstance(given, str) else given
        own.append(_load(name, reference) if isinstance(reference, MetricReference) else _checked(name, given))
    return Catalog([*built_in().values(), *own], rank_by)
