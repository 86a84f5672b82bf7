"""How much too high the forecasts are in all."""

from ..findings import Form
from ..kernels.compiled import Floats
from .metric import Metric, ratio
from .sums import ACTUAL, MEAN


def excess(forecast: Floats, actual: Floats) -> Floats:
    return ratio(forecast, actual) - 1


METRICS = (
    Metric(
        name="bias",
        label="Bias",
        sums=(MEAN, ACTUAL),
        formula=excess,
        unit="signed_share",
        better="zero",
        meaning="The sum of forecast means over the sum of actuals, less 1. Above zero, the model forecasts too much.",
        unavailable_for={Form.QUANTILES: "the quantiles come without a mean"},
    ),
)
