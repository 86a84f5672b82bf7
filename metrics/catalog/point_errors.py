"""The classic KPIs, of each forecast's point: the number that was sent."""

import numpy as np

from ..findings import CountKind, Form
from .metric import Metric
from .sums import ACTUAL, N, Sum

POINT_ERROR = Sum("point_error", ("point", "actual"), lambda point, actual: np.abs(point - actual))
_NO_POINT: dict[CountKind, str] = {Form.QUANTILES: "the quantiles have no mean, and do not reach the median"}

METRICS = (
    Metric(
        name="wape",
        label="WAPE",
        sums=(POINT_ERROR, ACTUAL),
        unit="share",
        meaning="The sum of absolute errors of the numbers as sent, over the sum of actuals. Accuracy is 1 − WAPE. "
        "Among slow movers, it rewards a forecast that is too low.",
        gist="WAPE is the error of the numbers as sent, as a share of sales. It does not judge their spread.",
        unavailable_for=_NO_POINT,
    ),
    Metric(
        name="rmse",
        label="RMSE",
        sums=(Sum("squared_point_error", ("point", "actual"), lambda point, actual: (point - actual) ** 2), N),
        power=0.5,
        meaning="The root of the mean squared error of the numbers as sent, in units. The largest series rule it.",
        gist="RMSE is the error of the numbers as sent, in units, with large misses counting the most.",
        in_leaderboard=False,
        unavailable_for=_NO_POINT,
    ),
    Metric(
        name="point_mrps",
        label="MRPS of the points",
        sums=(Sum.of("point_rps"), N),
        ranks=False,
        meaning="The MRPS that a model would have if it had sent only its points, which shows what its spread adds.",
        in_leaderboard=False,
        in_breakdowns=False,
    ),
)
