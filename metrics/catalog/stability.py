"""How much a model's point for a date moves from one origin to the next, and whether that helps."""

from collections.abc import Callable

import numpy as np

from ..kernels.compiled import Floats
from .metric import Metric, ratio
from .sums import Sum


def _of_revisions(name: str, of_each: Callable[[Floats, Floats, Floats], Floats]) -> Sum:
    """A first forecast of its date has no `previous_point`, and adds nothing."""

    def where_revised(point: Floats, previous: Floats, actual: Floats) -> Floats:
        return np.where(np.isnan(previous), 0, of_each(point, previous, actual))

    return Sum(name, ("point", "previous_point", "actual"), where_revised, without_inputs=0)


METRICS = (
    Metric(
        name="instability",
        label="Instability",
        sums=(
            _of_revisions("revision", lambda point, previous, _: np.abs(point - previous)),
            _of_revisions("revised_level", lambda point, previous, _: (point + previous) / 2),
        ),
        unit="share",
        ranks=False,
        meaning="How far the number for a date moves from one origin to the next, as a share of its size.",
        in_leaderboard=False,
    ),
    Metric(
        name="revision_gain",
        label="Gain from revisions",
        sums=(
            _of_revisions("error_after_revision", lambda point, _, actual: np.abs(point - actual)),
            _of_revisions("error_before_revision", lambda _, previous, actual: np.abs(previous - actual)),
        ),
        formula=lambda after, before: 1 - ratio(after, before),
        unit="signed_share",
        better="higher",
        meaning="The share of the absolute error that revising a number removed. Below zero, revisions did harm.",
        in_leaderboard=False,
    ),
)
