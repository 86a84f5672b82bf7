"""The absolute error of the median."""

import numpy as np

from ..findings import Count, Form
from .metric import Metric
from .sums import ACTUAL, N, Sum

ABSOLUTE_ERROR = Sum("absolute_error", ("median", "actual"), lambda median, actual: np.abs(median - actual))

METRICS = (
    Metric(
        name="mae",
        label="MAE",
        sums=(ABSOLUTE_ERROR, N),
        meaning="Mean absolute error of the forecast's median, in units. It is coarse: below a mean of about "
        "0.69 the median is 0, so it cannot tell a good forecast from one that always says zero.",
        estimated_from=(Count.NO_MEDIAN,),
        unavailable_for={Form.QUANTILES: "the levels do not reach the median"},
    ),
    Metric(
        name="relative_mae",
        label="Relative MAE",
        sums=(ABSOLUTE_ERROR, ACTUAL),
        unit="share",
        meaning="The sum of absolute errors over the sum of actuals.",
        in_leaderboard=False,
        estimated_from=(Count.NO_MEDIAN,),
    ),
)
