"""Which model leads a segment, and whether the evidence holds."""

import math
from dataclasses import dataclass

import numpy as np

from ..kernels.compiled import Flags, Floats
from .evidence import FALSE_WINNER_RATE, Basis, Clusters, basis_of, paired_skill_bounds

ROUNDING = 1e-11
"""A skill below this comes from the order of a sum."""
LEVEL_WITHIN = 0.01
"""A skill that nobody would switch models for."""
BEYOND_ROUGHNESS = 0.5
"""No error in a rough MRPS explains a skill above this."""


def without_noise(score: float) -> float:
    """Without the last digits, which depend on the order of a sum, so that equal models tie."""
    return float(f"{score:.11e}")


def skill(score: float, reference: float) -> float:
    """The share of the reference's score that is saved. Positive is better."""
    if without_noise(score) == without_noise(reference) and math.isfinite(score):
        return 0.0
    return 1 - score / reference if reference else math.nan


@dataclass(frozen=True, kw_only=True)
class Gaps:
    """Each is models × models, and says how the row stands against the column."""

    ahead_by: Floats
    low: Floats
    high: Floats
    """The bounds of the row's skill."""
    sure: Flags


@dataclass(frozen=True, kw_only=True)
class Contest:
    """One segment's models, from best to worst, with their losses by series and by period."""

    models: list[str]
    scores: Floats
    series: Clusters
    periods: Clusters
    error_span: int
    """The periods over which errors may be shared."""
    exact_scores: Floats | None = None
    """WIS, where `scores` are MRPS from one or two quantiles. A lead must then be vast, or these must agree."""

    @property
    def basis(self) -> Basis:
        return basis_of(self.series, self.periods, self.error_span)

    @property
    def leader_tail(self) -> float:
        """Any model could have come first by chance, so each may use only its share of the error rate."""
        return FALSE_WINNER_RATE / len(self.models)

    @property
    def is_decided(self) -> bool:
        contested = len(self.models) > 1 and math.isfinite(self.scores[0])
        return contested and bool(self.gaps(self.leader_tail).sure[0, 1:].all())

    def gaps(self, tail: float) -> Gaps:
        scores, rounded = self.scores, np.array([without_noise(score) for score in self.scores])
        bounds = paired_skill_bounds(self.series, self.periods, self.error_span, tail)
        bounds[np.abs(bounds) < ROUNDING] = 0
        with np.errstate(invalid="ignore"):
            ahead_by = np.where(rounded[None, :] == rounded[:, None], 0 * scores, scores[None, :] - scores[:, None])
        # One impossible outcome proves an infinite expected cross-entropy.
        sure = (bounds[0] > 0) | (ahead_by == math.inf)
        if self.exact_scores is not None:
            exact = np.array([without_noise(score) for score in self.exact_scores])
            sure &= (exact[:, None] < exact[None, :]) | (bounds[0] > BEYOND_ROUGHNESS)
        return Gaps(ahead_by=ahead_by, low=bounds[0], high=bounds[1], sure=sure)
