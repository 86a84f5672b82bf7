"""The classic KPIs on arrays, by the same definitions as in a report."""

import numpy as np
from numpy.typing import ArrayLike

from .arguments import common_shape, numbers
from .catalog import OriginSum, built_in
from .catalog.sums import Adder
from .history.look_back import History
from .history.scales import Carried, naive_totals, scales_from
from .kernels.compiled import Floats


def _value(metric: str, columns: dict[str, Floats]) -> float:
    definition, cell = built_in()[metric], np.zeros(columns["actual"].size, np.int64)
    return float(definition.value(Adder(columns).add_up(definition.sums, cell, 1))[0])


def _columns(**given: ArrayLike) -> dict[str, Floats]:
    arrays = {name: numbers(name, values) for name, values in given.items()}
    shape = common_shape(**{name: values.shape for name, values in arrays.items()})
    return {name: np.broadcast_to(values, shape or (1,)) for name, values in arrays.items()}


def _pooled(metric: str, point: ArrayLike, actual: ArrayLike) -> float:
    return _value(metric, {name: values.ravel() for name, values in _columns(point=point, actual=actual).items()})


def wape(point: ArrayLike, actual: ArrayLike) -> float:
    """Σ|point − actual| / Σ actual, or NaN where nothing sold."""
    return _pooled("wape", point, actual)


def rmse(point: ArrayLike, actual: ArrayLike) -> float:
    """√(Σ (point − actual)² / n)."""
    return _pooled("rmse", point, actual)


def _scales(history: ArrayLike, season: int) -> tuple[Floats, Floats]:
    if season < 1:
        raise ValueError("season must be at least 1")
    sales = np.atleast_2d(numbers("history", history))
    series, length = sales.shape
    known = History(
        offsets=np.arange(series + 1) * length,
        periods=np.tile(np.arange(length, dtype=np.int32), series),
        values=np.ascontiguousarray(sales).ravel(),
        first_period=0,
        trading=np.ones(length, np.bool_),
        absent_is_zero=False,
    )
    totals = naive_totals(known, Carried.nothing(series, 0), season, np.arange(series), np.array([length - 1]))
    return scales_from(totals[:, 0])


def _scaled(metric: str, columns: dict[str, Floats], history: ArrayLike, season: int) -> float:
    rows = {name: np.atleast_2d(values) for name, values in columns.items()}
    series, horizons = next(iter(rows.values())).shape
    scale, squared_scale = _scales(history, season)
    if scale.size != series:
        raise ValueError(f"Shapes differ: there are forecasts of {series} series, and a history of {scale.size}.")
    flat = {name: values.ravel() for name, values in rows.items()}
    flat |= {"scale": np.repeat(scale, horizons), "squared_scale": np.repeat(squared_scale, horizons)}
    loss = built_in()[metric].sums[0]
    assert isinstance(loss, OriginSum)
    totals = Adder(flat).add_up([loss.before_the_mean], np.repeat(np.arange(series), horizons), series)
    each = (totals[loss.name][scale > 0] / horizons) ** loss.power
    return float(each.mean()) if each.size else np.nan


def mase(point: ArrayLike, actual: ArrayLike, history: ArrayLike, *, season: int = 1) -> float:
    """The mean, over series, of the mean |point − actual| over the mean |change| across `season` periods of history.

    Each argument has a row per series, or is one series. NaN in the history is unknown, and pads a shorter one. A
    series whose history never changes is left out (Hyndman and Koehler 2006).
    """
    return _scaled("mase", _columns(point=point, actual=actual), history, season)


def rmsse(point: ArrayLike, actual: ArrayLike, history: ArrayLike, *, season: int = 1) -> float:
    """As `mase`, with the root of the mean square on both sides."""
    return _scaled("rmsse", _columns(point=point, actual=actual), history, season)


def scaled_wis(wis: ArrayLike, history: ArrayLike, *, season: int = 1) -> float:
    """As `mase`, with each forecast's WIS, from `Forecast.wis`, in place of its absolute error."""
    return _scaled("scaled_wis", _columns(wis=wis), history, season)
