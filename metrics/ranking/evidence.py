"""How far a difference in mean score could be chance, when errors are shared between rows.

Two variances are added: one from clustering by series, and one from the slow swings over time. Each
has its own t quantile, which errs on the side of "too close to call" (Banerjee 1961).

A gap is judged both as a difference and as a ratio. A few large series make any difference look
unsteady, even where one model is worse by the same factor throughout, and a ratio fails near zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from ..caching import cached_property
from ..kernels.compiled import Floats, Ints

Basis = Literal["series_and_time", "series", "time", "none"]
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
class Noise:
    """One source of chance in the gaps between one model and each of the others."""

    variance: Floats
    """Of the difference and of the logarithm of the ratio, in shape 2 × models."""
    freedom: int

    def squared_margin(self, tail: float) -> Floats:
        quantiles = stdtrit(self.freedom, 1 - np.array([[tail], [_RATIO_SHARE * tail]]))
        squared: Floats = self.variance * quantiles**2
        return squared


@dataclass(frozen=True)
class Clusters:
    """Sums for each series, or for each period in order."""

    labels: Ints
    counts: Floats
    losses: Floats
    """Clusters × models."""

    def of(self, models: Sequence[int]) -> "Clusters":
        return Clusters(self.labels, self.counts, self.losses[:, models])

    @property
    def size(self) -> int:
        return self.labels.size

    @property
    def span(self) -> int:
        return int(self.labels[-1] - self.labels[0] + 1)

    def outlasts(self, error_span: int) -> bool:
        """Whether these periods hold several stretches that share no error."""
        return self.size > 2 and self.span >= MIN_STRETCHES * error_span

    @cached_property
    @np.errstate(all="ignore")
    def means(self) -> Floats:
        means: Floats = self.losses.sum(axis=0) / self.counts.sum()
        return means

    @cached_property
    @np.errstate(all="ignore")
    def _influence(self) -> Floats:
        """How far the mean losses and their logarithms move when each cluster is left out."""
        without = (self.losses.sum(axis=0) - self.losses) / (self.counts.sum() - self.counts)[:, None]
        return np.array([self.means - without, np.log(self.means) - np.log(without)])

    @np.errstate(all="ignore")
    def _moves(self, model: int | None) -> Floats:
        """Of the gaps to `model`, or without one, of each model's own mean."""
        return self._influence if model is None else self._influence - self._influence[:, :, [model]]

    @np.errstate(all="ignore")
    def jackknife(self, model: int | None) -> Noise:
        """Takes the clusters as independent."""
        return Noise(np.square(self._moves(model)).sum(axis=1) * (self.size - 1) / self.size, self.size - 1)

    @np.errstate(all="ignore")
    def cosines(self, model: int | None, swings: int) -> Noise:
        """From equally weighted cosines (Lazarus et al. 2018), which act as blocks with soft edges."""
        waves = np.cos(np.pi * np.outer(np.arange(1, swings + 1), np.arange(self.size) + 0.5) / self.size)
        variance = 2 * np.square(waves @ self._moves(model)).mean(axis=1) * ((self.size - 1) / self.size) ** 2
        return Noise(variance, swings)

    def swings(self, error_span: int, growth: float = 1) -> int:
        """How many cosines each swing over at least twice the periods that may share an error."""
        fitting = int(growth * self.span) // (2 * error_span)
        return min(max(fitting, 2), _MAX_SWINGS, int(growth * self.size) - 1)


@np.errstate(all="ignore")
def skill_bounds(means: Floats, model: int, noises: Sequence[Noise], tail: float) -> Floats:
    """The lower and upper bound of the share of each mean loss that `model` saves, in shape 2 × models.

    Chance passes either with probability `tail`. Each is the tighter one, from the difference or from the ratio.
    A user's loss may be negative. It then has no logarithm, and the difference alone counts.
    """
    if not noises:
        return np.full((2, means.size), np.nan)
    own = means[model]
    plain, logged = np.sqrt(np.sum([noise.squared_margin(tail) for noise in noises], axis=0))
    low = np.fmax((means - own - plain) / np.abs(means), 1 - own / means * np.exp(logged))
    high = np.fmin((means - own + plain) / np.abs(means), 1 - own / means * np.exp(-logged))
    return np.array([low, np.minimum(high, 1) if own >= 0 else high])


@dataclass(frozen=True)
class Evidence:
    """The same losses by series and by period."""

    series: Clusters
    periods: Clusters
    error_span: int
    """The periods over which errors may be shared."""

    @property
    def basis(self) -> Basis:
        """The directions in which there are enough independent parts to judge from."""
        is_long = self.periods.outlasts(self.error_span)
        if self.series.size >= MIN_CLUSTERS:
            return "series_and_time" if is_long else "series"
        return "time" if self.periods.size >= MIN_CLUSTERS and is_long else "none"

    def across_series(self, model: int) -> list[Noise]:
        return [self.series.jackknife(model)] if self.series.size >= MIN_CLUSTERS else []

    def noises(self, model: int) -> list[Noise]:
        if self.basis == "none":
            return []
        swings = self.periods.swings(self.error_span)
        return self.across_series(model) + ([self.periods.cosines(model, swings)] if swings else [])

    @np.errstate(all="ignore")
    def noises_after(self, model: int, growths: Sequence[float]) -> list[list[Noise]]:
        """What to expect of windows that are so many times as long.

        What the series' variance holds beyond that over time is a lasting difference between them, and stays.
        """
        across, periods = self.across_series(model), self.periods
        # A forecast of the variance must not be as erratic as the test's own two or three cosines are.
        swings = min(_MAX_SWINGS, periods.size - 1)
        passing = periods.cosines(model, swings).variance if swings else across[0].variance
        found = []
        for growth in growths:
            noises = [Noise(e.variance - np.minimum(e.variance, passing) * (1 - 1 / growth), e.freedom) for e in across]
            found.append([*noises, Noise(passing / growth, max(periods.swings(self.error_span, growth), 1))])
        return found


def surely_rose(before: Clusters, now: Clusters, error_span: int, tail: float) -> bool:
    """Whether one model's mean loss is surely higher in the second run of periods than in the first."""
    noises = [part.cosines(None, part.swings(error_span)) for part in (before, now)]
    return bool(skill_bounds(np.concatenate([before.means, now.means]), 0, noises, tail)[0, 1] > 0)


def beyond_own_variation(reference: Clusters, other: Clusters, tail: float) -> bool:
    """Whether the other's mean loss is above any that a second sample of the reference would give.

    A gross fault in one series or period widens every interval that it is part of. It is no part of this one.
    """
    if reference.size < MIN_CLUSTERS:
        return False
    squared = reference.jackknife(None).squared_margin(tail)[0, 0] * (1 + reference.size / other.size)
    return bool(other.means[0] - reference.means[0] > np.sqrt(squared))
