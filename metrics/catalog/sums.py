"""What a metric is made of: values for each forecast, added up so that batches, dates and machines combine."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..caching import cached_property
from ..forms.forecast import Forecast, Scores
from ..kernels.compiled import Flags, Floats, Ints
from ..kernels.grouping import add_named, spread_by_cell

Columns = Mapping[str, Floats]
"""Arrays of one length, by name."""


@dataclass(frozen=True, kw_only=True)
class Trial:
    """Some forecasts of one form, and what then happened."""

    forecast: Forecast
    actual: Floats
    stock: Floats
    """Infinite where nothing caps the sales."""
    sold_out: Flags | None
    """None where nothing is known of the stock."""
    levels: Sequence[float]
    """The quantile levels that all quantile models share."""
    service_level: float
    band: Sequence[float] = ()
    """Rising levels that `quantile` will be asked for, which are then found together with the scores."""

    @cached_property
    def _together(self) -> tuple[Scores, Floats, Floats]:
        return self.forecast.score_with_quantiles(self.actual, self.stock, np.array(self.band))

    @cached_property
    def scores(self) -> Scores:
        return self._together[0] if self.band else self.forecast.score(self.actual, self.stock)

    def quantile(self, level: float) -> tuple[Floats, Floats]:
        """The quantile of min(demand, stock), and F there."""
        if level not in self.band:
            return self.forecast.quantile_and_cdf(level, self.stock)
        _, values, cdf = self._together
        return values[:, self.band.index(level)], cdf[:, self.band.index(level)]


@dataclass(frozen=True)
class Measure:
    """A column that takes the forecast's distribution to work out."""

    name: str
    of_trial: Callable[[Trial], ArrayLike | None]
    """One value per forecast, or None where these forecasts cannot give it."""
    uses_order: bool = False
    """Whether it asks for the quantile at the service level."""


def _itself(values: Floats) -> Floats:
    return values


@dataclass(frozen=True)
class Sum:
    """The total of a value that each forecast has.

    `inputs` are measures, or these columns: `actual`, `point`, `mean`, `median`, `rps`, `cross_entropy`,
    `cdf_below` and `cdf_at`; and where they apply, `weight`, `scale`, `squared_scale` and `previous_point`.
    """

    name: str
    inputs: tuple[str | Measure, ...]
    of_each: Callable[..., NDArray[Any]] = _itself
    without_inputs: float = math.nan
    """The total where an input is absent. NaN leaves every metric that is made of it undefined."""

    @classmethod
    def of(cls, column: str | Measure) -> "Sum":
        return cls(column if isinstance(column, str) else column.name, (column,))

    @property
    def columns(self) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in self.inputs]

    @property
    def names(self) -> tuple[str, ...]:
        """Its columns in a table of sums."""
        return (self.name,)

    def per_forecast(self, values: Floats) -> Floats:
        """What each forecast adds, from the result of `of_each`."""
        return values

    def read(self, totals: Columns) -> Floats:
        return totals[self.name]


@dataclass(frozen=True)
class OriginSum(Sum):
    """The total, over each series and origin that has a scale, of the mean of its forecasts' values.

    Within one date or one horizon, each series and origin has one forecast, and this adds up like any other sum.
    Elsewhere the reader of scores first brings each one's forecasts together.
    """

    power: float = 1
    """Each mean is raised to it."""

    def per_forecast(self, values: Floats) -> Floats:
        return values if self.power == 1 else values**self.power

    @property
    def before_the_mean(self) -> Sum:
        return Sum(self.name, self.inputs, self.of_each, self.without_inputs)


@dataclass(frozen=True)
class Histogram(Sum):
    """`of_each` gives the two ends of a range within 0 to 1, over which each forecast is spread evenly."""

    bins: int = 1

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}_{index}" for index in range(self.bins))

    def read(self, totals: Columns) -> Floats:
        return np.array([totals[name] for name in self.names])


class Adder:
    """Adds up the same forecasts in any number of groupings, and works out each one's values once."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self._values: dict[str, Floats] = {}
        self._added: dict[Sum, Floats] = {}

    def _of_each(self, total: Sum) -> Floats:
        if total.name not in self._values:
            values = total.of_each(*(self.columns[column] for column in total.columns))
            self._values[total.name] = np.ascontiguousarray(values, np.float64)
        return self._values[total.name]

    def _per_forecast(self, total: Sum) -> Floats:
        if total not in self._added:
            self._added[total] = total.per_forecast(self._of_each(total))
        return self._added[total]

    def add_up(self, sums: Sequence[Sum], cell: Ints, cells: int) -> dict[str, Floats]:
        totals: dict[str, Floats] = {}
        plain = {}
        for each in sums:
            if not all(column in self.columns for column in each.columns):
                totals |= dict.fromkeys(each.names, np.full(cells, each.without_inputs))
            elif isinstance(each, Histogram):
                totals |= zip(each.names, spread_by_cell(cell, cells, self._of_each(each), each.bins).T, strict=True)
            else:
                plain[each.name] = self._per_forecast(each)
        return totals | add_named(cell, cells, plain)


N = Sum("n", ("actual",), lambda actual: np.ones(actual.size))
ACTUAL = Sum.of("actual")
MEAN = Sum.of("mean")
POINT = Sum.of("point")
