"""One model's forecasts of one series against its sales, drawn without a script."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Floats, Ints
from ..explorer.data import Explorer
from ..summary.spotlight import Surprise
from ..text.figures import share
from .axes import Axis, linear_axis
from .geometry import Chart, date_label

_STEPS = 180
"""A small chart has no room for more. Longer stretches are drawn by their extremes, so that nothing is hidden."""
_BEFORE_ORIGIN = 28
"""Enough periods to see the level from which a forecast was made."""


@dataclass(frozen=True, kw_only=True)
class Trace:
    """At most one forecast for each period."""

    series_id: str
    explorer: Explorer
    forecasts: pa.Table
    sales: pa.Table

    def describe(self, compared: int) -> str:
        """Which forecasts are drawn, and their bias if they are not the `compared` ones."""
        periods, horizons = self.forecasts["period"].to_numpy(), self.forecasts["horizon"].to_numpy()
        origins = np.unique(periods - horizons)
        ends = dict.fromkeys(self.explorer.dates[int(origin)] for origin in origins[[0, -1]] if not np.isnan(origin))
        whence = f" from the origin{'s' if len(ends) > 1 else ''} {' to '.join(ends)}" if ends else ""
        if periods.size == compared:
            return f"Made{whence}." if whence else ""
        _, own, theirs = np.intersect1d(periods, self.sales["period"].to_numpy(), return_indices=True)
        forecast, sold = self.forecasts["point"].to_numpy()[own].sum(), self.sales["actual"].to_numpy()[theirs].sum()
        bias = f", with a bias of {share(forecast / sold - 1, signed=True)}" if sold > 0 and forecast >= 0 else ""
        return f"The chart has {periods.size:,}{whence}{bias}."


def _of_series(table: pa.Table, place: int) -> pa.Table:
    start, stop = np.searchsorted(table["series"].to_numpy(), [place, place + 1])
    return table[start:stop]


def _tables(explorer: Explorer, series_id: str, model: str) -> tuple[pa.Table, pa.Table] | None:
    if (place := explorer.place_of(series_id)) is None or model not in explorer.models:
        return None
    forecasts = _of_series(explorer.forecasts, place)
    own = forecasts.filter(forecasts["model"].to_numpy() == explorer.models.index(model))
    return (own, _of_series(explorer.sales, place)) if len(own) else None


def newest_forecasts(explorer: Explorer, series_id: str, model: str) -> Trace | None:
    """Each period's forecast with the shortest lag."""
    if (tables := _tables(explorer, series_id, model)) is None:
        return None
    firsts = np.unique(tables[0]["period"].to_numpy(), return_index=True)[1]
    return Trace(series_id=series_id, explorer=explorer, forecasts=tables[0].take(firsts), sales=tables[1])


def window_chart(trace: Trace, colour: str, *, with_history: bool = False) -> Chart | None:
    periods = trace.forecasts["period"].to_numpy()
    first = int(trace.sales["period"].to_numpy().min(initial=periods[0]) if with_history else periods[0])
    return _chart(trace, first, int(periods[-1]), colour)


def origin_chart(explorer: Explorer, surprise: Surprise, colour: str) -> Chart | None:
    """The forecast that was surprised, with the others from its origin and the sales before."""
    if (tables := _tables(explorer, surprise.series_id, surprise.model)) is None:
        return None
    forecasts, sales = tables
    named = "" if surprise.date is None else str(surprise.date).replace("T", " ")
    periods = forecasts["period"].to_numpy()
    if (period := next((int(each) for each in np.unique(periods) if explorer.dates[each] == named), None)) is None:
        return None
    if surprise.horizon is not None:
        forecasts = forecasts.filter(periods - forecasts["horizon"].to_numpy() == period - surprise.horizon)
    trace = Trace(series_id=surprise.series_id, explorer=explorer, forecasts=forecasts, sales=sales)
    first = max(period - (surprise.horizon or 0) - _BEFORE_ORIGIN, sales["period"].to_numpy().min(initial=periods[0]))
    chart = _chart(trace, min(int(first), period), int(forecasts["period"].to_numpy().max(initial=period)), colour)
    if chart:
        chart.dots([(period, surprise.actual)], "marked")
    return chart


def _by_step(table: pa.Table, column: str, edges: Ints, pick: np.ufunc) -> Floats:
    """NaN in each step without a value."""
    step, found = np.searchsorted(edges, table["period"].to_numpy(), side="right"), np.full(edges.size + 1, np.nan)
    pick.at(found, step, table[column].to_numpy())
    return found[1:-1]


def _chart(trace: Trace, first: int, last: int, colour: str) -> Chart | None:
    if first == last:
        return None
    edges = np.unique(np.linspace(first, last + 1, _STEPS + 1).round().astype(np.int64))
    lefts, rights = (edges[:-1] - 0.5).tolist(), (edges[1:] - 0.5).tolist()
    low, high = _by_step(trace.forecasts, "low", edges, np.fmin), _by_step(trace.forecasts, "high", edges, np.fmax)
    points = [_by_step(trace.forecasts, "point", edges, pick) for pick in (np.fmin, np.fmax)]
    sold = [_by_step(trace.sales, "actual", edges, pick) for pick in (np.fmin, np.fmax)]
    named = [period for period in sorted(trace.explorer.dates) if first <= period <= last]
    ticks = [(float(period), date_label(trace.explorer.dates[period])) for period in (named[0], named[-1])]
    y = linear_axis([0, *np.concatenate([low, high, *points, *sold]).tolist()], steps=4)
    chart = Chart(f"Forecast and sales of {trace.series_id}", Axis(first - 0.5, last + 0.5, ticks), y)

    def stairs(values: Floats, steps: Ints) -> list[tuple[float, float]]:
        return [(side[step], values[step]) for step in steps for side in (lefts, rights)]

    # A band or line across a period without a forecast would show one that was never made.
    banded = np.flatnonzero(~np.isnan(low + high))
    for run in np.split(banded, np.flatnonzero(np.diff(banded) > 1) + 1):
        chart.area(stairs(high, run) + stairs(low, run)[::-1], f"band {colour}")
    chart.line(stairs((points[0] + points[1]) / 2, np.arange(len(lefts))), f"point {colour}")
    middles = ((edges[:-1] + edges[1:] - 1) / 2).tolist()
    dots = {dot for values in sold for dot in zip(middles, values.tolist(), strict=True) if not math.isnan(dot[1])}
    chart.dots(sorted(dots), "sales")
    return chart
