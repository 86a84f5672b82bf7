"""The ranked probability score."""

from ..findings import Form
from .metric import Metric
from .sums import ACTUAL, N, Sum

RPS = Sum.of("rps")

METRICS = (
    Metric(
        name="mrps",
        label="MRPS",
        sums=(RPS, N),
        meaning="Mean ranked probability score, in units: the absolute error, extended to judge the whole "
        "distribution. A model scores best by stating what it really believes.",
        gist="MRPS is a forecast's error in units, judged over its whole range of outcomes. Unlike MAE, it rewards "
        "a model for stating what it really believes.",
        estimated_from=(Form.QUANTILES,),
    ),
    Metric(
        name="relative_mrps",
        label="Relative MRPS",
        sums=(RPS, ACTUAL),
        unit="share",
        meaning="The sum of ranked probability scores over the sum of actuals. It is high for slow movers by "
        "nature, so compare it within a segment.",
        estimated_from=(Form.QUANTILES,),
    ),
)
