"""What was sold, and what could be known of each series at an origin."""

from dataclasses import dataclass

import numpy as np

from ..kernels.compiled import Codes, Flags, Floats, Ints, frozen, inner, kernel, total_of
from .baseline import TALLIED, fit_baseline
from .chance import is_launch


@dataclass(frozen=True)
class LookBack:
    """One value per forecast. NaN where there is no history."""

    rate: Floats
    baseline_mean: Floats
    baseline_size: Floats


@inner
def _first_from(periods: Codes, low: int, high: int, period: int) -> int:
    """The first entry in [low, high) at or after `period`."""
    if low == high or periods[low] >= period:
        return low
    # Most series have a row for every period, which puts the entry here.
    guess = low + period - int(periods[low])
    if guess < high and periods[guess] == period:
        return guess
    while low < high:
        middle = (low + high) // 2
        if periods[middle] < period:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def _by_series(series: Ints, count: int) -> Ints:
    """A stable order, so that each series' history is read in one go."""
    starts = np.zeros(count + 1, np.int64)
    for code in series:
        starts[code + 1] += 1
    for code in range(count):
        starts[code + 1] += starts[code]
    order = np.empty(series.size, np.int64)
    for row in range(series.size):
        order[starts[series[row]]] = row
        starts[series[row]] += 1
    return order


@kernel
def _find(offsets: Ints, periods: Codes, series: Ints, target: Ints) -> Ints:
    found = np.empty(series.size, np.int64)
    for row in _by_series(series, offsets.size - 1):
        end = offsets[series[row] + 1]
        place = _first_from(periods, offsets[series[row]], end, target[row])
        found[row] = place if place < end and periods[place] == target[row] else -1
    return found


@kernel
def _look_back(
    offsets: Ints,
    periods: Codes,
    values: Floats,
    series: Ints,
    target: Ints,
    window: Ints,
    bounds: Ints,
    trading: Floats,
    absent_is_zero: bool,
    fit: bool,
    out: Floats,
) -> None:
    """`trading` counts the known periods before each, from the first window's start on, by place in the cycle."""
    cycle, start = trading.shape[1], bounds[0, 0]
    fitted_for = np.full(len(bounds), -1)
    rates, sizes, means = np.empty(len(bounds)), np.empty(len(bounds)), np.empty((len(bounds), cycle))
    known, sales = np.empty(cycle), np.empty(cycle)
    scratch = np.empty(TALLIED + 2 + bounds[0, 1] - bounds[0, 0])
    for row in _by_series(series, offsets.size - 1):
        code, span = series[row], window[row]
        if fitted_for[span] != code:
            fitted_for[span] = code
            first = _first_from(periods, offsets[code], offsets[code + 1], bounds[span, 0])
            last = _first_from(periods, first, offsets[code + 1], bounds[span, 1] + 1)
            since, stop = bounds[span, 0] - start, bounds[span, 1] + 1 - start
            if absent_is_zero and first < last and periods[first] > bounds[span, 0]:
                opened, before, after = periods[first] - start, 0.0, 0.0
                for day in range(cycle):
                    before += trading[opened, day] - trading[since, day]
                    after += trading[stop, day] - trading[opened, day]
                if is_launch(values[first:last], before, after):
                    since = opened
            for day in range(cycle):
                known[day], sales[day] = (trading[stop, day] - trading[since, day]) * absent_is_zero, 0.0
            for place in range(first, last):
                weekday = np.uint64(periods[place] - start) % np.uint64(7) if cycle == 7 else np.uint64(0)
                usable = values[place] >= 0
                known[weekday] += 1.0 * usable - absent_is_zero
                sales[weekday] += values[place] if usable else 0.0
            rates[span] = total_of(sales) / total_of(known)
            sizes[span] = np.nan
            if fit and rates[span] >= 0:
                sizes[span] = fit_baseline(values[first:last], known, sales, means[span], scratch)
        out[0, row], out[2, row] = rates[span], sizes[span]
        out[1, row] = means[span, (target[row] - start) % cycle] if sizes[span] > 0 else np.nan


@dataclass(frozen=True, kw_only=True)
class History:
    """Actuals in order of series and period. Series i has the entries offsets[i] to offsets[i + 1]."""

    offsets: Ints
    periods: Codes
    values: Floats
    """NaN where the period says nothing about demand."""
    first_period: int
    trading: Flags
    """For each period from the first on, whether its actuals are known. Entries exist only for those."""
    absent_is_zero: bool

    def find(self, series: Ints, target: Ints) -> Ints:
        """The entry of each series and period, or −1."""
        return _find(frozen(self.offsets), frozen(self.periods), frozen(series), frozen(target))

    def look_back(
        self, series: Ints, target: Ints, window: Ints, ends: Ints, length: int, *, fit: bool, weekdays: bool
    ) -> LookBack:
        """The rate and the baseline from the `length` periods that end at `ends[window]`. `ends` rise."""
        out = np.empty((3, series.size))
        if series.size:
            # Windows that lie wholly outside the actuals are all alike, however far off they are.
            ends = np.clip(ends, self.first_period - 1, self.first_period + self.trading.size + length)
            bounds = np.column_stack([ends - length + 1, ends])
            trading = self._known_before(int(bounds[0, 0]), int(bounds[-1, 1]), 7 if weekdays else 1)
            offsets, periods, values = frozen(self.offsets), frozen(self.periods), frozen(self.values)
            series, target, window = frozen(series), frozen(target), frozen(window)
            _look_back(offsets, periods, values, series, target, window, bounds, trading, self.absent_is_zero, fit, out)
        return LookBack(*out)

    def _known_before(self, first: int, last: int, cycle: int) -> Floats:
        """For each period from `first` to one past `last`, the known ones since `first`, by place in the cycle."""
        skipped = first - self.first_period
        places = np.flatnonzero(self.trading[max(skipped, 0) : last + 1 - self.first_period]) + max(-skipped, 0)
        known = np.zeros((last - first + 2, cycle))
        known[places + 1, places % cycle] = 1
        return np.cumsum(known, axis=0)
