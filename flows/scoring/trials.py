"""Puts distributions to the test, and gathers the columns that sums are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...metrics import Forecast
from ...metrics.catalog import Measure, Trial
from ...metrics.catalog.custom import MetricError
from ...metrics.forms.tails import distance_outside
from ...metrics.kernels.compiled import Floats, Ints
from ...sql.errors import InputError
from ...sql.snapshot.snapshot import Snapshot, State
from .cases import Cases
from .runs import some_of

BAND = {"low": 0.1, "high": 0.9}
"""The quantiles that are kept with each score, for charts."""
_ALWAYS_GIVEN = ("actual", "point", "mean", "median", "rps", "cross_entropy", "cdf_below", "cdf_at")
Distributions = Sequence[tuple[Ints, Forecast]]


@dataclass(frozen=True)
class ScoredForecasts:
    """In order of their cases."""

    case: Ints
    columns: dict[str, Floats]
    """What the sums of metrics are made from."""


def _quantile(level: float, trial: Trial) -> Floats:
    return trial.quantile(level)[0]


BAND_MEASURES = [Measure(name, partial(_quantile, level)) for name, level in BAND.items()]
OUTSIDE = Measure("outside", lambda trial: distance_outside(trial.forecast, trial.actual))
"""What ranks the surprises of forms that have no tails."""


def stock_of(snapshot: Snapshot, cases: Cases, case: Ints) -> Floats:
    return cases.stock[case] if snapshot.rules.stock == "stock" else np.array(np.inf)


def score_distributions(
    snapshot: Snapshot,
    built: Distributions,
    cases: Cases,
    case: Ints,
    *,
    measures: Sequence[Measure],
    of_cases: Mapping[str, Floats],
) -> ScoredForecasts:
    """`case` is that of each forecast. The columns `of_cases` are passed on to their forecasts."""
    rules = snapshot.rules
    columns = {} if built else {name: np.zeros(0) for name in _ALWAYS_GIVEN}
    ordered = {rules.service_level for measure in measures if measure.uses_order}
    band = sorted(ordered | {BAND[measure.name] for measure in measures if measure in BAND_MEASURES})
    for forecasts, forecast in built:
        own = some_of(case, forecasts)
        trial = Trial(
            forecast=forecast,
            actual=cases.actual[own],
            stock=stock_of(snapshot, cases, own),
            sold_out=cases.are(State.SOLD_OUT)[own] if rules.stock else None,
            levels=rules.levels,
            service_level=rules.service_level,
            band=band,
        )
        for name, values in _measure(trial, measures).items():
            if len(built) == 1:
                columns[name] = values
            else:
                if name not in columns:
                    columns[name] = np.full(case.size, np.nan)
                columns[name][forecasts] = values
    return ScoredForecasts(case, columns | {name: values[case] for name, values in of_cases.items()})


def _measure(trial: Trial, measures: Sequence[Measure]) -> dict[str, Floats]:
    scores = trial.scores
    # Where no stock caps them, the scores hold the point already.
    uncapped = np.where(np.isnan(scores.mean), scores.median, scores.mean)
    point = np.array(trial.forecast.point()) if trial.stock.ndim else uncapped
    given = vars(scores) | {"actual": trial.actual, "point": point}
    if trial.sold_out is not None and not trial.stock.ndim and trial.sold_out.any():
        # A censored likelihood needs no stock level: all that is known is that demand reached the sales.
        reached = np.where(trial.sold_out, trial.actual, np.inf)
        given["cross_entropy"] = trial.forecast.score(trial.actual, reached).cross_entropy
    try:
        measured = [(measure.name, measure.of_trial(trial)) for measure in measures]
    except MetricError as error:
        raise InputError(str(error)) from error.__cause__
    return {name: given[name] for name in _ALWAYS_GIVEN} | {
        name: np.asarray(values, np.float64) for name, values in measured if values is not None
    }
