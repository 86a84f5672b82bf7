"""Which model leads a segment, and whether the evidence holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..caching import cached_property
from ..kernels.compiled import Flags, Floats
from .evidence import FALSE_WINNER_RATE, Evidence, Noise, skill_bounds

Standing = Literal["doubtful", "best", "level", "ahead", "open"]
ROUNDING = 1e-11
"""A skill below this comes from the order of a sum."""
LEVEL_WITHIN = 0.01
"""A skill that nobody would switch models for."""
BEYOND_ROUGHNESS = 0.5
"""No error in a rough MRPS explains a skill above this."""
_GROWTHS = np.geomspace(1.5, 50, 36).tolist()
"""The windows that are tried, as multiples of this one. Less rarely changes a verdict, and nobody awaits more."""


def without_noise(score: float) -> float:
    """Without the last digits, which depend on the order of a sum, so that equal models tie."""
    return float(f"{score:.11e}")


def skill(score: float, reference: float) -> float:
    """The share of the reference's score that is saved. Positive is better, also where the scores are negative."""
    if without_noise(score) == without_noise(reference) and math.isfinite(score):
        return 0.0
    return (1 - score / reference) * math.copysign(1, reference) if reference else math.nan


@dataclass(frozen=True, kw_only=True)
class Gaps:
    """How one model stands against each."""

    ahead_by: Floats
    skill: Floats
    low: Floats
    high: Floats
    """The bounds of the skill."""
    margin_here: Floats
    """How far the skill could be chance across series alone."""
    sure: Flags
    sure_here: Flags
    """Across series on these dates, whatever other dates might show."""

    def interval(self, other: int) -> tuple[float, float] | None:
        low, high = float(self.low[other]), float(self.high[other])
        return (low, high) if math.isfinite(low + high) else None

    def standing(self, others: Sequence[int]) -> Standing:
        """Of the model against these, if the data is sound."""
        if not others:
            return "open"
        if self.sure[others].all():
            return "best"
        if (self.sure | _are_level(self.low, self.high))[others].all():
            return "level"
        return "ahead" if self.sure_here[others].all() else "open"


def _are_level(low: Floats, high: Floats) -> Flags:
    return (low >= -LEVEL_WITHIN) & (high <= LEVEL_WITHIN)


@dataclass(frozen=True, kw_only=True)
class Contest:
    """One segment's models, from best to worst. Work grows with their number, as each call takes one model's view."""

    models: list[str]
    scores: Floats
    evidence: Evidence
    power: float = 1
    """The scores are the mean losses to this power."""
    exact_scores: Floats | None = None
    """WIS, where `scores` are MRPS from one or two quantiles. A lead must then be vast, or these must agree."""

    def among(self, models: Sequence[str]) -> "Contest":
        kept, evidence = sorted(map(self.models.index, models)), self.evidence
        return replace(
            self,
            models=[self.models[index] for index in kept],
            scores=self.scores[kept],
            evidence=Evidence(evidence.series.of(kept), evidence.periods.of(kept), evidence.error_span),
            exact_scores=None if self.exact_scores is None else self.exact_scores[kept],
        )

    @property
    def tail(self) -> float:
        """Any model could have come first by chance, so each may use only its share of the error rate."""
        return FALSE_WINNER_RATE / len(self.models)

    @property
    def rivals(self) -> list[int]:
        """All but the leader. There are none where no model has a finite score."""
        return list(range(1, len(self.models))) if math.isfinite(self.scores[0]) else []

    @cached_property
    def lead(self) -> Gaps:
        return self.gaps(0)

    @property
    def standing(self) -> Standing:
        return self.lead.standing(self.rivals)

    @np.errstate(invalid="ignore")
    def _bounds(self, model: int, noises: Sequence[Noise]) -> Floats:
        bounds = skill_bounds(self.evidence.periods.means, model, noises, self.tail)
        bounds[np.abs(bounds) < ROUNDING] = 0
        return bounds if self.power == 1 else 1 - (1 - bounds) ** self.power

    @np.errstate(invalid="ignore")
    def gaps(self, model: int) -> Gaps:
        own = float(self.scores[model])
        skills = np.array([skill(own, other) for other in self.scores.tolist()])
        ahead_by = np.where(skills == 0, 0, self.scores - own)
        low, high = self._bounds(model, self.evidence.noises(model))
        low_here = self._bounds(model, self.evidence.across_series(model))[0]

        def confirmed(low: Floats) -> Flags:
            # One impossible outcome proves an infinite expected cross-entropy.
            sure: Flags = (low > 0) | (ahead_by == math.inf)
            if self.exact_scores is not None:
                exact = np.array([without_noise(score) for score in self.exact_scores])
                sure &= (exact[model] < exact) | (low > BEYOND_ROUGHNESS)
            return sure

        return Gaps(
            ahead_by=ahead_by,
            skill=skills,
            low=low,
            high=high,
            margin_here=skills - low_here,
            sure=confirmed(low),
            sure_here=confirmed(low) | confirmed(low_here),
        )

    @np.errstate(invalid="ignore")
    def periods_needed(self, others: Sequence[int]) -> int | None:
        """About how many more periods would show the leader to be better than each of these, or level with it."""
        lead = self.lead
        waiting = [other for other in others if not (lead.low[other] > 0 or lead.sure[other])]
        if not waiting or self.evidence.basis == "none":
            return None
        now, *later = self.evidence.noises_after(0, [1, *_GROWTHS])
        # A gap that is still unsure has probably come out small, so its root mean square stands in for it.
        means, variance = self.evidence.periods.means, np.max([noise.variance[0] for noise in now], axis=0)
        likely = means[0] + np.sqrt((means - means[0]) ** 2 + variance)
        for growth, noises in zip(_GROWTHS, later, strict=True):
            is_sure = skill_bounds(likely, 0, noises, self.tail)[0] > 0
            if (is_sure | _are_level(*self._bounds(0, noises)))[waiting].all():
                return math.ceil(float(f"{self.evidence.periods.span * (growth - 1):.2g}"))
        return None
