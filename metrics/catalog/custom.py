"""A user's own metric: a function from forecasts and actuals to losses, or a whole `Metric`."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..forms.forecast import Forecast
from ..kernels.compiled import Floats
from .metric import Metric
from .sums import Measure, N, Sum, Trial
from .wis import WIS

Loss = Callable[[Forecast, Floats], ArrayLike]


class MetricError(ValueError):
    """A user's function failed, or did not give one loss per forecast."""


def _measure(name: str, loss: Loss, trial: Trial) -> Floats:
    try:
        # A copy, so that a function which works in place cannot change the other scores.
        values = np.asarray(loss(trial.forecast, trial.actual.copy()), np.float64)
    except Exception as error:
        raise MetricError(f"The metric {name!r} failed with {type(error).__name__}: {error}") from error
    if values.shape != trial.actual.shape:
        raise MetricError(
            f"The metric {name!r} must give one loss per forecast, in shape {trial.actual.shape}, not {values.shape}."
        )
    return values


def allows_for_stock(metric: Metric) -> bool:
    """Whether a loss judges the forecast as capped by the stock. A point is not, and a user's measure may not be."""
    return not any(each == "point" or (isinstance(each, Measure) and each != WIS) for each in metric.sums[0].inputs)


def as_metric(name: str, given: Loss | Metric, version: str = "") -> Metric:
    """`version` stands for its code, so that stored dates are scored again when that changes."""
    if isinstance(given, Metric):
        return replace(given, name=name, version=given.version + version)
    meaning = (inspect.getdoc(given) or "").partition("\n\n")[0] if inspect.isfunction(given) else ""
    return Metric(
        name=name,
        label=name,
        sums=(Sum.of(Measure(name, partial(_measure, name, given))), N),
        meaning=" ".join(meaning.split()) or "A loss of your own, averaged over the forecasts. Lower is better.",
        gist=f"{name} is a loss of your own, averaged over the forecasts.",
        version=version,
    )
