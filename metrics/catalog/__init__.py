"""The metrics that are reported. To add one, add a file here whose `METRICS` lists it."""

import functools
import importlib
import pkgutil

from .metric import Catalog, Metric, ratio
from .sums import Measure, OriginSum, Sum, Trial

__all__ = ["Catalog", "Measure", "Metric", "OriginSum", "Sum", "Trial", "built_in", "ratio"]

_FIRST = ("mae", "mrps", "cross_entropy", "bias", "wis", "coverage", "service_level", "money", "zero_medians")
"""The order of the columns. Other files follow by name."""


@functools.cache
def built_in() -> Catalog:
    names = dict.fromkeys([*_FIRST, *sorted(module.name for module in pkgutil.iter_modules(__path__))])
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return Catalog(metric for module in modules for metric in getattr(module, "METRICS", ()))


METRICS = built_in()
