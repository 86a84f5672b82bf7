"""The ranking week by week, as reports/trend.json keeps it."""

import math
from collections import Counter

from ...metrics.ranking.contest import ROUNDING
from ..summary.records import Number, Record


class TrendStep(Record):
    """One week, or one period where those are longer. Its models are compared on their common forecasts."""

    first: str | int
    last: str | int
    """Its first and last scored date."""
    is_partial: bool
    scores: dict[str, Number]
    bias: dict[str, Number]

    def place(self, model: str) -> int | None:
        """Equal scores share a place."""
        own = self.scores.get(model, math.nan)
        if math.isnan(own):
            return None
        return 1 + sum(other < own and not math.isclose(other, own, rel_tol=ROUNDING) for other in self.scores.values())


class Trend(Record):
    label: str
    """Of the ranking metric."""
    is_share: bool
    is_scaled: bool = False
    """Whether the metric is a mean over origins. A step then has the mean of its dates' values."""
    unit: str
    """What a step is called, such as "week"."""
    steps: list[TrendStep]
    """Oldest first."""

    def leads(self) -> Counter[str]:
        """How often each model came first against others, alone."""
        firsts = (
            [model for model in step.scores if step.place(model) == 1] for step in self.steps if len(step.scores) > 1
        )
        return Counter(models[0] for models in firsts if len(models) == 1)
