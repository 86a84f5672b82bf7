"""How far a difference in mean score could be chance, when errors are shared between rows.

Two variances are added: one from clustering by series, and one from the slow swings over time. Each
has its own t quantile, which errs on the side of "too close to call" (Banerjee 1961).

A gap is judged both as a difference and as a ratio. A few large series make any difference look
unsteady, even where one model is worse by the same factor throughout, and a ratio fails near zero.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from ..kernels.compiled import Floats, Ints

Basis = Literal["series_and_time", "series", "time", "none"]
Scale = Callable[[Floats], Floats]
FALSE_WINNER_RATE = 0.05
"""The most often that equal models may get a winner."""
MIN_CLUSTERS = 8
"""Fewer series or periods give no usable variance."""
MIN_STRETCHES = 4
"""Two swings over time take this many stretches that share no error."""
_MAX_SWINGS = 12
"""More would narrow the t quantile little, and trust quick swings that drift can imitate."""
_RATIO_SHARE = 0.2
"""The ratio is a second try, and is too bold where errors are skewed, so it gets this share of the tail."""


@dataclass(frozen=True)
class Clusters:
    """Sums for each series, or for each period in order."""

    labels: Ints
    counts: Floats
    losses: Floats
    """Clusters × models."""

    @property
    def means(self) -> Floats:
        means: Floats = self.losses.sum(axis=0) / self.counts.sum()
        return means

    def influence(self, scale: Scale) -> Floats:
        """How far the mean losses move when each cluster is left out."""
        without = (self.losses.sum(axis=0) - self.losses) / (self.counts.sum() - self.counts)[:, None]
        return scale(self.means) - scale(without)

    @property
    def span(self) -> int:
        return int(self.labels[-1] - self.labels[0] + 1)

    def outlasts(self, error_span: int) -> bool:
        """Whether these periods hold several stretches that share no error."""
        return self.labels.size > 2 and self.span >= MIN_STRETCHES * error_span


def _over_series(clusters: Clusters, scale: Scale, tail: float) -> Floats:
    """Terms whose squares add up to the squared margin: the jackknife over series."""
    count = clusters.labels.size
    terms: Floats = clusters.influence(scale) * np.sqrt((count - 1) / count) * stdtrit(count - 1, 1 - tail)
    return terms


def _over_time(clusters: Clusters, scale: Scale, error_span: int, tail: float) -> Floats:
    """The same from equally weighted cosines (Lazarus et al. 2018), which act as blocks with soft edges.

    Each cosine swings over at least twice the `error_span`, the periods that may share an error.
    """
    count = clusters.labels.size
    swings = min(max(clusters.span // (2 * error_span), 2), _MAX_SWINGS, count - 1)
    cosines = np.cos(np.pi * np.outer(np.arange(1, swings + 1), np.arange(count) + 0.5) / count)
    factor = np.sqrt(2 / swings) * (count - 1) / count * stdtrit(swings, 1 - tail)
    terms: Floats = cosines @ clusters.influence(scale) * factor
    return terms


def basis_of(series: Clusters, periods: Clusters, error_span: int) -> Basis:
    """The directions in which there are enough independent parts to judge from."""
    if series.labels.size >= MIN_CLUSTERS:
        return "series_and_time" if periods.outlasts(error_span) else "series"
    return "time" if periods.labels.size >= MIN_CLUSTERS and periods.outlasts(error_span) else "none"


@np.errstate(all="ignore")
def _skill_bounds(means: Floats, terms: Callable[[Scale, float], Floats], tail: float) -> Floats:
    """The tighter of the bounds from the difference and from the ratio."""
    own, other = means[:, None], means[None, :]
    plain, logged = (
        np.array([np.linalg.norm(each - each[:, [model]], axis=0) for model in range(means.size)])
        for each in (terms(np.positive, tail), terms(np.log, _RATIO_SHARE * tail))
    )
    low = np.fmax((other - own - plain) / other, 1 - own / other * np.exp(logged))
    high = np.fmin((other - own + plain) / other, 1 - own / other * np.exp(-logged))
    return np.array([low, np.minimum(high, 1)])


def paired_skill_bounds(series: Clusters, periods: Clusters, error_span: int, tail: float) -> Floats:
    """The lower and upper bound of the share of each column's mean loss that each row saves.

    The shape is 2 × models × models. Chance passes either bound with probability `tail`.
    """
    means, basis = periods.means, basis_of(series, periods, error_span)
    if basis == "none":
        return np.full((2, means.size, means.size), np.nan)

    def terms(scale: Scale, tail: float) -> Floats:
        over_series = [_over_series(series, scale, tail)] if basis != "time" else []
        over_time = [_over_time(periods, scale, error_span, tail)] if periods.labels.size > 1 else []
        return np.concatenate(over_series + over_time)

    return _skill_bounds(means, terms, tail)


def skill_bounds_between(first: Clusters, second: Clusters, error_span: int, tail: float) -> Floats:
    """The same two bounds for one model in the `first` run of periods, against itself in the `second`."""

    def terms(scale: Scale, tail: float) -> Floats:
        one, other = (_over_time(part, scale, error_span, tail) for part in (first, second))
        return np.block([[one, np.zeros_like(one)], [np.zeros_like(other), other]])

    return _skill_bounds(np.concatenate([first.means, second.means]), terms, tail)[:, 0, 1]
