"""Groups a chunk's forecasts by what is known of their cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...metrics.kernels.compiled import Ints
from ...metrics.kernels.grouping import number_rows
from .engine import ScoredChunk
from .runs import ranges


@dataclass(frozen=True, kw_only=True)
class Cells:
    """A cell for each model in each group of cases."""

    group_of_case: Ints
    groups: int
    of_forecast: Ints
    forecast: Ints
    """The first of each cell, which stands for it."""


class Grouper:
    """The cases of one pattern have the same models, so only cases need grouping, and they are far fewer."""

    def __init__(self, chunk: ScoredChunk) -> None:
        self._chunk, self._case = chunk, chunk.forecasts.case
        self._models_in_case = np.diff(chunk.first_forecast, append=self._case.size)
        self._numbers = np.arange(self._case.size)

    def cells(self, keys: Sequence[Ints]) -> Cells:
        """By these keys of the cases, and by segment and pattern."""
        chunk = self._chunk
        group, firsts = number_rows([*keys, chunk.segment], chunk.pattern)
        sizes = self._models_in_case[firsts]
        of_forecast = ((np.cumsum(sizes) - sizes)[group] - chunk.first_forecast)[self._case]
        of_forecast += self._numbers
        forecast = ranges(chunk.first_forecast[firsts], sizes)
        return Cells(group_of_case=group, groups=firsts.size, of_forecast=of_forecast, forecast=forecast)
