"""How far a difference in mean score could be chance, when errors are shared between rows.

Two variances are added: one from clustering by series, and one from the slow swings over time. Each
has its own t quantile, which errs on the side of "too close to call" (Banerjee 1961).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from .compiled import Floats, Ints

Basis = Literal["series_and_time", "series", "time", "none"]
FALSE_WINNER_RATE = 0.05
MIN_CLUSTERS = 8
_MAX_SWINGS = 12


@dataclass(frozen=True)
class Clusters:
    """Sums for each series, or for each period in order."""

    labels: Ints
    counts: Floats
    losses: Floats
    """Clusters × models."""

    def influence(self) -> Floats:
        """How far the mean losses move when each cluster is left out."""
        total = self.counts.sum()
        residuals = self.losses - np.outer(self.counts, self.losses.sum(axis=0) / total)
        moved: Floats = residuals / (total - self.counts)[:, None]
        return moved

    @property
    def span(self) -> int:
        return int(self.labels[-1] - self.labels[0] + 1)


def _over_series(clusters: Clusters, tail: float) -> Floats:
    """Terms whose squares add up to the squared margin: the jackknife over series."""
    count = clusters.labels.size
    terms: Floats = clusters.influence() * np.sqrt((count - 1) / count) * stdtrit(count - 1, 1 - tail)
    return terms


def _over_time(clusters: Clusters, memory: int, tail: float) -> Floats:
    """The same from equally weighted cosines (Lazarus et al. 2018), which act as blocks with soft edges.

    Each cosine swings over at least twice the `memory`, the periods that may share an error.
    """
    count = clusters.labels.size
    swings = min(max(clusters.span // (2 * memory), 2), _MAX_SWINGS, count - 1)
    cosines = np.cos(np.pi * np.outer(np.arange(1, swings + 1), np.arange(count) + 0.5) / count)
    scale = np.sqrt(2 / swings) * (count - 1) / count * stdtrit(swings, 1 - tail)
    terms: Floats = cosines @ clusters.influence() * scale
    return terms


def basis_of(series: Clusters, periods: Clusters, memory: int) -> Basis:
    """The directions in which there are enough independent parts to judge from."""
    if series.labels.size >= MIN_CLUSTERS:
        return "series_and_time" if periods.labels.size > 2 and periods.span >= 4 * memory else "series"
    return "time" if periods.labels.size >= MIN_CLUSTERS and periods.span >= 4 * memory else "none"


def paired_margins(series: Clusters, periods: Clusters, memory: int, tail: float) -> Floats:
    """For each pair of models, the gap in mean loss that chance exceeds with probability `tail`."""
    models, basis = series.losses.shape[1], basis_of(series, periods, memory)
    if basis == "none":
        return np.full((models, models), np.nan)
    terms = []
    with np.errstate(invalid="ignore"):
        if basis != "time":
            terms.append(_over_series(series, tail))
        if periods.labels.size > 1:
            terms.append(_over_time(periods, memory, tail))
        stacked = np.concatenate(terms)
        return np.array([np.linalg.norm(stacked - stacked[:, [model]], axis=0) for model in range(models)])


def margin_between_windows(first: Clusters, second: Clusters, memory: int, tail: float) -> float:
    """The same for one model's mean loss in two runs of periods. NaN where either is too short."""
    if min(first.labels.size, second.labels.size) < 3:
        return np.nan
    return float(np.linalg.norm(np.concatenate([_over_time(part, memory, tail) for part in (first, second)])))
