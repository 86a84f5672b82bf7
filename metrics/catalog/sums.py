"""What a metric is made of: values for each forecast, added up so that batches, dates and machines combine."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..forms.forecast import Forecast
from ..kernels.compiled import Flags, Floats, Ints
from ..kernels.grouping import add_by_cell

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
    """Further levels that `quantile` will be asked for, so that one pass finds them all."""

    @cached_property
    def _quantiles(self) -> dict[float, tuple[Floats, Floats]]:
        rising = sorted({self.service_level, *self.band})
        values, cdf = self.forecast.quantile_and_cdf(rising, self.stock)
        return {level: (values[:, index], cdf[:, index]) for index, level in enumerate(rising)}

    def quantile(self, level: float) -> tuple[Floats, Floats]:
        """The quantile at the service level or an end of the band, and F there."""
        return self._quantiles[level]


@dataclass(frozen=True)
class Measure:
    """A column that takes the forecast's distribution to work out."""

    name: str
    of_trial: Callable[[Trial], ArrayLike | None]
    """One value per forecast, or None where these forecasts cannot give it."""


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

    def add_up(self, values: NDArray[Any], cell: Ints, cells: int) -> dict[str, Floats]:
        return {self.name: add_by_cell(cell, cells, values)}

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

    def add_up(self, values: NDArray[Any], cell: Ints, cells: int) -> dict[str, Floats]:
        return super().add_up(values if self.power == 1 else values**self.power, cell, cells)

    @property
    def before_the_mean(self) -> Sum:
        return Sum(self.name, self.inputs, self.of_each, self.without_inputs)


class Adder:
    """Adds up the same forecasts in any number of groupings, and works out each one's values once."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._values: dict[str, NDArray[Any]] = {}

    def add_up(self, sums: Sequence[Sum], cell: Ints, cells: int) -> dict[str, Floats]:
        totals: dict[str, Floats] = {}
        for each in sums:
            if all(column in self._columns for column in each.columns):
                if each.name not in self._values:
                    self._values[each.name] = each.of_each(*(self._columns[column] for column in each.columns))
                totals |= each.add_up(self._values[each.name], cell, cells)
            else:
                totals |= dict.fromkeys(each.names, np.full(cells, each.without_inputs))
        return totals


N = Sum("n", ("actual",), lambda actual: np.ones(actual.size, np.bool_))
ACTUAL = Sum.of("actual")
MEAN = Sum.of("mean")
