"""What would have come of ordering each forecast's quantile at the service level."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from ..forms.pinball import pinball_loss
from ..forms.quantiles import Quantiles
from ..kernels.compiled import Floats
from .metric import Metric
from .sums import Measure, N, Sum, Trial


def _of_order(name: str, of_order: Callable[[Trial, Floats], ArrayLike | None]) -> Sum:
    def measure(trial: Trial) -> ArrayLike | None:
        if isinstance(trial.forecast, Quantiles) and not trial.forecast.has(trial.service_level):
            return None
        return of_order(trial, trial.quantile(trial.service_level)[0])

    return Sum.of(Measure(name, measure, uses_order=True))


def _covered_in_stock(trial: Trial, order: Floats) -> ArrayLike | None:
    return None if trial.sold_out is None else (trial.actual <= order) & ~trial.sold_out


def _share(name: str, label: str, covered: Sum, meaning: str = "") -> Metric:
    return Metric(
        name=name,
        label=label,
        sums=(covered, N),
        unit="frequency",
        better="nominal",
        meaning=meaning,
        in_leaderboard=False,
        in_breakdowns=False,
    )


METRICS = (
    _share(
        "service_level",
        "Service level reached",
        _of_order("covered", lambda trial, order: trial.actual <= order),
        "How often ordering the forecast's quantile at the chosen level would have covered demand.",
    ),
    _share("sure_service_level", "Reached without selling out", _of_order("covered_in_stock", _covered_in_stock)),
    _share(
        "expected_service_level",
        "Service level expected",
        _of_order("expected_cover", lambda trial, _: trial.quantile(trial.service_level)[1]),
    ),
    Metric(
        name="pinball",
        label="Cost of the order, in units",
        sums=(_of_order("pinball", lambda trial, order: pinball_loss(trial.service_level, order, trial.actual)), N),
        meaning="The mean cost of that order, where a unit short costs the level and a unit over costs the rest of 1.",
        in_leaderboard=False,
        in_breakdowns=False,
    ),
)
