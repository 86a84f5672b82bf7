"""Any form of forecast as a part of a sum: its mean, its table or its evenly spread draws."""

import numpy as np
from scipy.special import ndtri

from ..kernels.compiled import Floats, Ints, flat, frozen
from ..kernels.convolution import tabulate_atoms, tabulate_counts
from .forecast import Forecast
from .parametric import NegativeBinomial
from .pmf import Pmf
from .point import Point
from .quantiles import Quantiles
from .samples import Samples
from .underdispersed import Underdispersed

DRAWS = 400
"""That stand for a distribution. They put a total's MRPS within a few tenths of a percent."""
_LEVELS_OF_DRAWS = (np.arange(DRAWS) + 0.5) / DRAWS
_NODES = np.linspace(-4.5, 4.5, 37)
"""The normal scores at which a quantile function is read."""
_NODE_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()
_ROWS_AT_ONCE = 1 << 15


def select(forecast: Forecast, rows: Ints) -> Forecast:
    """Some of an array of forecasts."""

    def of(values: Floats) -> Floats:
        return np.broadcast_to(values, forecast.shape)[rows]

    match forecast:
        case NegativeBinomial():
            return NegativeBinomial(of(forecast.mean), of(forecast.size), of(forecast.zero_prob))
        case Underdispersed():
            return Underdispersed(of(forecast.mean), of(forecast.variance))
        case Point():
            return Point(of(forecast.value))
        case Samples():
            return Samples(forecast.draws[rows], forecast.exact)
        case Quantiles():
            return Quantiles(forecast.levels, forecast.values[rows], of(forecast.mean))
        case Pmf():
            values, chances, lengths = _entries(forecast, rows)
            return Pmf.from_flat(chances, np.append(0, np.cumsum(lengths)), values)
    raise TypeError(f"{type(forecast).__name__} forecasts cannot be added up")


def _entries(forecast: Pmf, rows: Ints) -> tuple[Floats, Floats, Ints]:
    """Some tables' values and probabilities, end to end, and the length of each."""
    values, chances, offsets, masses = forecast._tables()
    lengths = np.diff(offsets)[rows]
    within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    places = within + np.repeat(offsets[rows], lengths)
    support = values[places if values.size == chances.size else within]
    return support, chances[places] / np.repeat(masses[rows], lengths), lengths


def _implied(forecast: Quantiles, scores: Floats, weights: Floats) -> Floats:
    """The quantile function at these normal scores: straight lines through the sent levels, on that scale.

    That is exact for a normal distribution, tails included. A mean that was sent scales the curve to fit.
    """
    knots = ndtri(np.clip(forecast.levels, 1e-7, 1 - 1e-7))
    values = np.sort(forecast.values, axis=1)
    if knots.size == 1:
        curve = np.repeat(values, scores.size, axis=1)
    else:
        left = np.clip(np.searchsorted(knots, scores) - 1, 0, knots.size - 2)
        curve = values[:, left] + np.diff(values)[:, left] * ((scores - knots[left]) / np.diff(knots)[left])
    np.maximum(curve, 0, out=curve)
    mean = np.broadcast_to(forecast.mean, forecast.shape)
    # Where every sent quantile is zero, all of the mean lies beyond the last.
    curve[(mean > 0) & ~curve.any(axis=1)] = np.maximum(scores - min(knots[-1], scores[-2]), 0)
    own = np.einsum("ij,j->i", curve, weights)
    curve *= np.divide(mean, own, out=np.ones_like(own), where=(mean >= 0) & (own > 0))[:, None]
    return np.asarray(curve)


def _by_nodes(forecast: Quantiles, stock: Floats) -> tuple[Floats, Floats]:
    """The mean and the largest value of each implied distribution, capped at the stock."""
    mean, top = np.empty((2, stock.size))
    for start in range(0, stock.size, _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, stock.size))
        some = Quantiles(forecast.levels, forecast.values[rows], np.broadcast_to(forecast.mean, stock.shape)[rows])
        curve = np.minimum(_implied(some, _NODES, _NODE_WEIGHTS), stock[rows, None])
        mean[rows], top[rows] = np.einsum("ij,j->i", curve, _NODE_WEIGHTS), curve[:, -1]
    return mean, top


def expected_sales(forecast: Forecast, stock: Floats) -> Floats:
    """The mean of min(demand, stock). Medians do not add up, so quantiles give the mean that they imply."""
    if isinstance(forecast, Quantiles):
        return _by_nodes(forecast, stock)[0]
    return forecast.score(0, stock).mean if np.isfinite(stock).any() else forecast.expected_demand()


def largest(forecast: Forecast) -> Floats:
    """A value that each forecast exceeds with a chance of less than about one in a billion."""
    match forecast:
        case NegativeBinomial():
            excess = forecast.mean / forecast.size
            return np.asarray(forecast.mean + 7 * np.sqrt(forecast.mean * (1 + excess)) + 20 * excess + 8)
        case Quantiles():
            return _by_nodes(forecast, np.full(forecast.shape, np.inf))[1]
        case Samples():
            return np.asarray(forecast.draws.max(axis=1, initial=0))
        case Pmf():
            values, chances, offsets, _ = forecast._tables()
            return values[offsets[1:] - 1 if values.size == chances.size else np.diff(offsets) - 1]
    return forecast.quantile(1 - 1e-9)


def as_tables(forecast: Forecast, tops: Ints) -> Floats:
    """The probabilities of 0 to `tops[i]` for min(demand, tops[i]), end to end."""
    offsets = np.append(0, np.cumsum(tops + 1))
    tables = np.zeros(offsets[-1])
    if isinstance(forecast, NegativeBinomial):
        mean, size, zero_prob = np.broadcast_arrays(forecast.mean, forecast.size, forecast.zero_prob)
        tabulate_counts(flat(mean), flat(size), flat(zero_prob), offsets, tables)
        return tables
    if isinstance(forecast, Pmf):
        values, chances, lengths = _entries(forecast, np.arange(tops.size))
    else:
        if isinstance(forecast, Quantiles):
            values, weights = _implied(forecast, _NODES, _NODE_WEIGHTS), _NODE_WEIGHTS
        else:
            values = forecast.draws if isinstance(forecast, Samples) else as_draws(forecast)
            weights = np.full(values.shape[1], 1 / values.shape[1])
        chances, lengths = np.tile(weights, tops.size), np.full(tops.size, weights.size)
    tabulate_atoms(flat(values), flat(chances), frozen(lengths), offsets, tables)
    return tables


def as_draws(forecast: Forecast) -> Floats:
    """Its quantiles at evenly spaced levels."""
    if isinstance(forecast, Quantiles):
        return _implied(forecast, ndtri(_LEVELS_OF_DRAWS), np.full(DRAWS, 1 / DRAWS))
    return forecast.quantile(_LEVELS_OF_DRAWS)
