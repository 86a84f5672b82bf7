"""The weighted interval score, on the levels that the quantile models share."""

from ..kernels.compiled import Floats
from .metric import Metric
from .sums import Measure, N, Sum, Trial


def _wis(trial: Trial) -> Floats | None:
    return trial.forecast.wis(trial.actual, trial.levels, trial.stock) if trial.levels else None


WIS = Measure("wis", _wis)

METRICS = (
    Metric(
        name="wis",
        label="WIS",
        sums=(Sum.of(WIS), N),
        meaning="Weighted interval score, in units: twice the mean pinball loss over the quantile levels that "
        "the models share.",
        gist="WIS is a forecast's error in units, judged over all its quantiles. Unlike MAE, it tests the spread.",
    ),
)
