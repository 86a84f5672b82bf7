"""The share of forecasts in which MAE is blind."""

from .metric import Metric
from .sums import N, Sum

METRICS = (
    Metric(
        name="zero_median_share",
        label="Medians of zero",
        sums=(Sum("zero_medians", ("median",), lambda median: median == 0), N),
        unit="frequency",
        better=None,
        in_leaderboard=False,
        in_breakdowns=False,
    ),
)
