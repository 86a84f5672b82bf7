"""−ln P(actual), which only a whole number has."""

import numpy as np

from ..findings import Count, Form
from ..kernels.compiled import Floats
from .metric import Metric
from .sums import Sum


def _where_whole(cross_entropy: Floats, actual: Floats) -> Floats:
    return np.where(actual == np.floor(actual), cross_entropy, 0)


WHOLE_ACTUALS = Sum("whole_actuals", ("actual",), lambda actual: actual == np.floor(actual))
IMPOSSIBLE = Sum("impossible", ("cross_entropy",), np.isposinf)

METRICS = (
    Metric(
        name="cross_entropy",
        label="Cross-entropy",
        sums=(Sum("cross_entropy", ("cross_entropy", "actual"), _where_whole), WHOLE_ACTUALS),
        meaning="The mean of −ln P(actual), in nats. It punishes surprises, and one impossible outcome makes it "
        "infinite.",
        gist="Cross-entropy is how surprised a model was by what sold. It weighs rare events the most.",
        estimated_from=(Form.SAMPLES,),
        unavailable_for={
            Form.POINT: "a certain forecast gives no probabilities",
            Form.QUANTILES: "quantiles do not give the probability of one outcome",
            Count.READ: "no actual is a whole number",
        },
    ),
    Metric(
        name="impossible",
        label="Impossible",
        sums=(IMPOSSIBLE,),
        formula=lambda impossible: impossible,
        unit="count",
        meaning="Outcomes that happened although the model gave them a probability of 0.",
        in_leaderboard=False,
    ),
)

FINITE_CROSS_ENTROPY = Metric(
    name="finite_cross_entropy",
    label="Finite cross-entropy",
    sums=(
        Sum("finite_cross_entropy", ("cross_entropy", "finite_for_all"), lambda each, kept: np.where(kept, each, 0)),
        Sum("finite_n", ("finite_for_all",)),
    ),
    better=None,
)
"""It flatters the model that caused the gaps, so it is in no catalog: it never ranks or feeds a gate."""
