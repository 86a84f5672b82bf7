"""Errors over those of the naive forecast in each series' own history (Hyndman and Koehler 2006)."""

from functools import partial

import numpy as np

from ..findings import Count, CountKind
from ..kernels.compiled import Floats
from .metric import Metric
from .sums import OriginSum
from .wis import WIS

SCALED_N = OriginSum("scaled_n", ("scale",), lambda scale: scale > 0, without_inputs=0)


def _over(errors: Floats, scale: Floats) -> Floats:
    """A forecast without a scale adds nothing, here or to the count."""
    scaled = errors / scale
    scaled[np.isnan(scale)] = 0
    return scaled


_ABSOLUTE = OriginSum(
    "scaled_error",
    ("point", "actual", "scale"),
    lambda point, actual, scale: _over(np.abs(point - actual), scale),
    without_inputs=0,
)
_SQUARED = OriginSum(
    "scaled_squared_error",
    ("point", "actual", "squared_scale"),
    lambda point, actual, scale: _over((point - actual) ** 2, scale),
    without_inputs=0,
    power=0.5,
)
_NO_SCALE: dict[CountKind, str] = {Count.NO_SCALE: "it needs an origin, and sales up to it that vary"}
_metric = partial(Metric, in_leaderboard=False)

METRICS = (
    _metric(
        name="mase",
        label="MASE",
        sums=(_ABSOLUTE, SCALED_N),
        meaning="The mean absolute error of the numbers as sent, over that of the naive forecast in the series' "
        "history up to the origin. Each series and origin counts the same.",
        gist="MASE is the error of the numbers as sent, over a naive forecast's. Each series counts the same.",
        unavailable_for=_NO_SCALE,
    ),
    _metric(
        name="rmsse",
        label="RMSSE",
        sums=(_SQUARED, SCALED_N),
        meaning="As MASE, with the root of the mean squared error on both sides. It does not reward a low forecast.",
        gist="RMSSE is the squared error of the numbers as sent, over a naive forecast's. Each series counts the same.",
        unavailable_for=_NO_SCALE,
    ),
    _metric(
        name="scaled_wis",
        label="Scaled WIS",
        sums=(OriginSum("scaled_wis", (WIS, "scale"), _over), SCALED_N),
        meaning="WIS over the same scale as MASE.",
        gist="Scaled WIS is the error of all the quantiles, over a naive forecast's. Each series counts the same.",
    ),
)
