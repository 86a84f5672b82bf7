"""The distribution of the sales over several periods, from a forecast of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..arguments import MAX_VALUE
from ..kernels.compiled import Flags, Floats, Ints, flat, frozen
from ..kernels.convolution import add_draws, convolve
from .forecast import Forecast
from .parametric import MIN_SIZE, NegativeBinomial
from .parts import DRAWS, as_draws, as_tables, largest, select
from .pmf import Pmf
from .point import Point
from .samples import Samples

_WIDEST_TABLE = 2048
"""Convolution costs the square of this, so wider totals are drawn."""
_SKEW_TOLERATED = 0.1
"""While the skewness is this close, a negative binomial's MRPS is within about 0.5% of the true sum's."""
_VALUES_AT_ONCE = 1 << 22


class Method(IntEnum):
    """From the fewest assumptions to the most."""

    POINTS = 0
    PATHS = 1
    SORTED_DRAWS = 2
    INDEPENDENT = 3


@dataclass(frozen=True)
class Added:
    totals: Ints
    forecast: Forecast
    method: NDArray[np.int64] | Method


@dataclass(frozen=True, kw_only=True)
class Parts:
    """Forecasts of single periods. Each array holds a value for each."""

    built: Sequence[tuple[Ints, Forecast]]
    """Distributions, each with the parts that it stands for."""
    total: Ints
    """Which total it belongs to, numbered from 0 without a gap, or −1."""
    period: Ints
    stock: Floats
    actual: Floats
    """Tables reach at least this far, so that cutting off a tail never makes an outcome impossible."""
    whole: Flags
    """Whether its series' sales and stock come in whole units."""


def add_up(parts: Parts) -> Iterator[Added]:
    """Each total's distribution of Σ min(demand, stock), by the most exact method that fits its parts."""
    adder = _Adder(parts)
    yield from adder.points()
    yield from adder.paths()
    yield from adder.counts()
    yield from adder.tables()
    yield from adder.draws()


class _Adder:
    """Each method takes the totals that it fits, among those that are still open."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._sizes = np.bincount(parts.total + 1)[1:]
        self._open = np.ones(self._sizes.size, np.bool_)
        self._whole = self._sum(parts.whole) == self._sizes

    def _sum(self, values: Floats | Flags) -> Floats:
        return np.asarray(np.bincount(self._parts.total + 1, values, self._sizes.size + 1)[1:], np.float64)

    def _each(self, value_of: Callable[[Forecast], Floats | float]) -> Floats:
        values = np.full(self._parts.total.size, np.nan)
        for rows, forecast in self._parts.built:
            values[rows] = value_of(forecast)
        return values

    def _take(self, fits: Flags) -> Ints:
        totals = np.flatnonzero(self._open & fits)
        self._open[totals] = False
        return totals

    def _parts_of(self, totals: Ints) -> Iterator[tuple[Ints, Ints, Forecast]]:
        """The parts of these totals by form, each with its total's place among them."""
        place = np.full(self._sizes.size + 1, -1)
        place[totals] = np.arange(totals.size)
        for rows, forecast in self._parts.built:
            owner = place[self._parts.total[rows]]
            if (own := np.flatnonzero(owner >= 0)).size:
                yield rows[own], owner[own], forecast if own.size == rows.size else select(forecast, own)

    def _add_draws(self, rows: Ints, owner: Ints, draws: Floats, shuffled: Flags, out: Floats) -> None:
        stock, salt = self._parts.stock[rows], self._parts.period[rows]
        add_draws(frozen(np.ascontiguousarray(draws)), stock, owner, shuffled, salt, out)

    def points(self) -> Iterator[Added]:
        points = self._each(lambda forecast: forecast.value if isinstance(forecast, Point) else np.nan)
        sums = self._sum(np.minimum(points, self._parts.stock))
        if (totals := self._take(sums >= 0)).size:
            yield Added(totals, Point(np.minimum(sums[totals], MAX_VALUE)), Method.POINTS)

    def paths(self) -> Iterator[Added]:
        """Draws are added by their place, unless every period has them in order, which no path would."""
        widths = self._each(lambda forecast: forecast.draws.shape[1] if isinstance(forecast, Samples) else 0)
        for width in np.unique(widths[widths > 0]):
            totals = self._take(self._sum(widths == width) == self._sizes)
            parts = self._parts_of(totals)
            draws = [(rows, owner, forecast.draws) for rows, owner, forecast in parts if isinstance(forecast, Samples)]
            unordered, ordered = np.zeros((2, totals.size))
            for _, owner, values in draws:
                rises, falls = ((sign(values[:, 1:], values[:, :-1])).any(axis=1) for sign in (np.greater, np.less))
                unordered += np.bincount(owner, rises & falls, totals.size)
                ordered += np.bincount(owner, rises ^ falls, totals.size)
            is_sorted, out = (unordered == 0) & (ordered > 1), np.zeros((totals.size, int(width)))
            for rows, owner, values in draws:
                self._add_draws(rows, owner, values, is_sorted[owner], out)
            # Where at most one period has a spread, the order of the draws says nothing.
            method = np.select([is_sorted, unordered > 0], [Method.SORTED_DRAWS, Method.PATHS], Method.POINTS)
            if totals.size:
                yield Added(totals, Samples(out), method)

    def counts(self) -> Iterator[Added]:
        """A negative binomial with the summed mean and variance, if its skewness fits too. Exact for Poisson."""
        mean, excess, top = (self._each(_of_counts(of)) for of in (_plain_mean, _excess_ratio, largest))
        mean[self._parts.stock < np.maximum(top, self._parts.actual + 1)] = np.nan
        extra, third = self._sum(mean * excess), self._sum(mean * excess**2)
        mean = self._sum(mean)
        with np.errstate(all="ignore"):
            skew_lacking = np.where(extra > 0, 2 * (third - extra**2 / mean) / (mean + extra) ** 1.5, 0)
            size = np.where(extra > 0, np.maximum(mean**2 / extra, MIN_SIZE), np.inf)
        if (totals := self._take((mean >= 0) & (skew_lacking <= _SKEW_TOLERATED))).size:
            yield Added(totals, NegativeBinomial(np.minimum(mean[totals], MAX_VALUE), size[totals]), Method.INDEPENDENT)

    def tables(self) -> Iterator[Added]:
        parts = self._parts
        if not (self._whole & self._open).any():
            return
        tops = np.ceil(np.minimum(np.maximum(self._each(largest), 2 * parts.actual), parts.stock))
        widths = self._sum(tops + 1)
        for totals in _blocks(self._take(self._whole & (widths <= _WIDEST_TABLE)), self._sum(tops + DRAWS // 4)):
            found = list(self._parts_of(totals))
            own_tops = [tops[rows].astype(np.int64) for rows, _, _ in found]
            tables = np.concatenate([as_tables(each[2], top) for each, top in zip(found, own_tops, strict=True)])
            lengths, order = np.concatenate(own_tops) + 1, np.argsort(np.concatenate([each[1] for each in found]))
            stops, out = np.cumsum(lengths), np.empty(tables.size)
            firsts = np.append(0, np.cumsum(self._sizes[totals]))
            keep = self._sum(parts.actual)[totals].astype(np.int64)
            offsets = convolve(flat(tables), (stops - lengths)[order], stops[order], firsts, keep, out)
            yield Added(totals, Pmf.from_flat(out[: offsets[-1]], offsets), Method.INDEPENDENT)

    def draws(self) -> Iterator[Added]:
        """Evenly spread draws of each part, in an order of its own: a Latin hypercube."""
        for totals in _blocks(self._take(self._open), self._sizes * DRAWS):
            out = np.zeros((totals.size, DRAWS))
            for rows, owner, forecast in self._parts_of(totals):
                self._add_draws(rows, owner, as_draws(forecast), np.ones(rows.size, np.bool_), out)
            yield Added(totals, Samples(np.where(self._whole[totals, None], out.round(), out)), Method.INDEPENDENT)


def _of_counts(value_of: Callable[[NegativeBinomial], Floats]) -> Callable[[Forecast], Floats | float]:
    return lambda forecast: value_of(forecast) if isinstance(forecast, NegativeBinomial) else np.nan


def _plain_mean(forecast: NegativeBinomial) -> Floats:
    return np.where(forecast.zero_prob == 0, forecast.mean, np.nan)


def _excess_ratio(forecast: NegativeBinomial) -> Floats:
    """Variance / mean − 1."""
    return forecast.mean / forecast.size


def _blocks(totals: Ints, cost: Floats | Ints) -> list[Ints]:
    block = np.cumsum(cost[totals]) // _VALUES_AT_ONCE
    return np.split(totals, np.flatnonzero(np.diff(block)) + 1) if totals.size else []
