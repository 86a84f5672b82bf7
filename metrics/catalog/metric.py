"""What a metric is. Schemas, gates, tables and the glossary all follow from a list of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..findings import CountKind
from ..kernels.compiled import Floats
from .sums import Columns, Measure, Sum

SCORING_VERSION = 2
"""Raise it when a release changes any stored number, so that the next run scores everything again."""
Unit = Literal["amount", "share", "signed_share", "frequency", "count"]
Better = Literal["lower", "higher", "zero", "nominal"]
"""The lowest value, the highest, the one nearest to zero, or the one nearest to the level that the metric names."""


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Undefined, as NaN, where the denominator is zero."""
    return top / np.where(bottom != 0, bottom, np.nan)


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    label: str
    sums: tuple[Sum, ...]
    formula: Callable[..., Floats] = ratio
    """From the totals of `sums`, in their order."""
    power: float = 1
    """The formula's result is raised to it. A skill s in a ratio is 1 − (1 − s)^power in the metric."""
    unit: Unit = "amount"
    better: Better | None = "lower"
    meaning: str = ""
    """The glossary's words. Variants of another metric have none."""
    version: str = ""
    """Change it when its sums change their values, and stored dates are scored again."""
    gist: str = ""
    """One sentence for a reader who meets it as the ranking metric."""
    ranks: bool = True
    """False where a model could lower it without forecasting any better."""
    in_leaderboard: bool = True
    in_breakdowns: bool = True
    estimated_from: tuple[CountKind, ...] = ()
    """It is an estimate for a model with any such forecast."""
    unavailable_for: Mapping[CountKind, str] = field(default_factory=dict)
    """Why a model with any such forecast lacks it. The first reason that applies is given."""

    @property
    def is_loss(self) -> bool:
        """Whether it is a sum of losses over a sum that counts them, which is what can rank models."""
        return self.ranks and self.better == "lower" and self.formula is ratio

    def value(self, totals: Columns) -> Floats:
        value = self.formula(*(each.read(totals) for each in self.sums))
        return value if self.power == 1 else value**self.power


def sums_of(metrics: Iterable[Metric], *others: Sum) -> list[Sum]:
    return list({each.name: each for each in (*others, *(s for metric in metrics for s in metric.sums))}.values())


def measures_of(metrics: Iterable[Metric]) -> list[Measure]:
    inputs = (each for total in sums_of(metrics) for each in total.inputs)
    return list({each.name: each for each in inputs if isinstance(each, Measure)}.values())


class Catalog(Mapping[str, Metric]):
    """Metrics by name, in the order of their columns."""

    def __init__(self, metrics: Iterable[Metric], rank_by: str = "mrps") -> None:
        self.rank_by = rank_by
        self._metrics = {metric.name: metric for metric in metrics}

    def __getitem__(self, name: str) -> Metric:
        return self._metrics[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._metrics)

    def __len__(self) -> int:
        return len(self._metrics)

    @property
    def losses(self) -> list[Metric]:
        return [metric for metric in self.values() if metric.is_loss]

    @property
    def in_breakdowns(self) -> list[Metric]:
        return [metric for metric in self.values() if metric.in_breakdowns]

    @property
    def may_rank(self) -> list[Metric]:
        """The metric that is asked for, and those that stand in where some form lacks it."""
        return [self[name] for name in dict.fromkeys([self.rank_by, "mrps", "wis"])]

    @property
    def of_baseline(self) -> list[Metric]:
        """With the usual choices of `rank_by`, so that a change between those needs no new scores."""
        return [*self.may_rank, *(self[name] for name in ("cross_entropy", "impossible", "wape"))]

    @property
    def in_slices(self) -> list[Metric]:
        return [metric for metric in self.values() if metric.in_breakdowns or metric.name == self.rank_by]

    @property
    def signature(self) -> str:
        """Changes when stored scores would lack something that these metrics need."""
        versions = [metric.version for metric in self.values() if metric.version]
        sums = [[each.name for each in sums_of(metrics)] for metrics in (self.values(), self.in_slices)]
        of_baseline = sorted(each.name for each in sums_of(self.of_baseline))
        return repr([SCORING_VERSION, versions, sums, of_baseline])
