"""Scores some rows of a snapshot: finds each actual and segment, and runs each form's kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from ...metrics import Forecast, NegativeBinomial
from ...metrics.catalog import Measure, Trial
from ...metrics.catalog.metric import measures_of
from ...metrics.catalog.wis import WIS
from ...metrics.findings import Count, CountKind
from ...metrics.history.look_back import LookBack
from ...metrics.kernels.compiled import Floats, Ints
from ...sql.calendar.timeline import Reason
from ...sql.scores.tables import BASELINE, pattern_bits
from ...sql.snapshot.snapshot import Snapshot, State
from .assembly import Assembly
from .building import Builder
from .cases import Cases, Labels, find_cases, label_cases, look_back
from .counting import count_forecasts, count_outcomes
from .runs import starts_of_runs

BAND = {"low": 0.1, "high": 0.9}
"""The quantiles that are kept with each score, for charts."""
_ALWAYS_GIVEN = ("actual", "mean", "median", "rps", "cross_entropy", "cdf_below", "cdf_at")
Distributions = Sequence[tuple[Ints, Forecast]]


@dataclass(frozen=True)
class ScoredForecasts:
    """In order of their cases."""

    case: Ints
    columns: dict[str, Floats]
    """What the sums of metrics are made from."""


@dataclass(frozen=True, kw_only=True)
class ScoredChunk:
    cases: Cases
    rate: Floats
    segment: Ints
    pattern: Ints
    """For each case, one number for the set of models that forecast it."""
    slices: dict[str, Labels]
    model: Ints
    forecasts: ScoredForecasts
    baseline: ScoredForecasts
    counted: list[tuple[CountKind, Ints]]
    """Kinds of count, each with the keys of the forecasts that it counts."""


def _quantile(level: float, trial: Trial) -> Floats:
    return trial.quantile(level)[0]


_BAND_MEASURES = [Measure(name, partial(_quantile, level)) for name, level in BAND.items()]


def score_rows(snapshot: Snapshot, rows: pa.Table, *, with_band: bool) -> ScoredChunk:
    assembly = Assembly(rows, snapshot)
    opens = starts_of_runs(assembly.key >> snapshot.codec.model_bits)
    case = np.cumsum(opens) - 1
    cases = find_cases(snapshot, assembly.key[opens])

    wanted, builder = (cases.reason == Reason.SCORED)[case], Builder(assembly, snapshot)
    built = list(builder.build(wanted))
    valid = np.zeros_like(wanted)
    for forecasts, _ in built:
        valid[forecasts] = True
    counted = count_forecasts(assembly, built, wanted, valid) + count_outcomes(snapshot, cases, case, valid)
    counted += [(Count.NEGATIVE_MEAN, forecasts) for forecasts in builder.negative_means]

    kept = np.flatnonzero(valid)
    if kept.size < valid.size:
        opens = starts_of_runs(case[kept])
        cases, case = cases[case[kept[opens]]], np.cumsum(opens) - 1
        place = np.cumsum(valid) - 1
        built = [(place[forecasts], forecast) for forecasts, forecast in built]
    firsts, model = np.flatnonzero(opens), snapshot.codec.model(assembly.key[kept])

    seen = look_back(snapshot, cases)
    rate, baseline = _rates(seen, built, case), _score_baseline(snapshot, cases, seen)
    pattern = np.bitwise_xor.reduceat(pattern_bits(snapshot.models)[model], firsts)
    pattern[baseline.case] ^= pattern_bits([BASELINE])
    measures = measures_of(snapshot.catalog.values()) + (_BAND_MEASURES if with_band else [])
    return ScoredChunk(
        cases=cases,
        rate=rate,
        segment=np.searchsorted(list(snapshot.rules.segments.values()), rate, side="right") - 1,
        pattern=pattern,
        slices=label_cases(snapshot, assembly, cases, kept, firsts),
        model=model,
        forecasts=_score(snapshot, built, cases, case, measures),
        baseline=baseline,
        counted=[(kind, assembly.key[which]) for kind, which in counted],
    )


def _rates(seen: LookBack, built: Distributions, case: Ints) -> Floats:
    """With no history, the models' average forecast stands in."""
    if not np.isnan(seen.rate).any():
        return seen.rate
    expected = np.empty(case.size)
    for forecasts, forecast in built:
        expected[forecasts] = np.maximum(forecast.expected_demand(), 0)
    return np.where(np.isnan(seen.rate), np.bincount(case, expected) / np.bincount(case), seen.rate)


def _score_baseline(snapshot: Snapshot, cases: Cases, seen: LookBack) -> ScoredForecasts:
    case = np.flatnonzero(snapshot.slots.has_origin[cases.slot] & (seen.baseline_size > 0))
    forecast = NegativeBinomial(seen.baseline_mean[case], seen.baseline_size[case])
    return _score(snapshot, [(np.arange(case.size), forecast)] if case.size else [], cases, case, [WIS])


def _score(
    snapshot: Snapshot, built: Distributions, cases: Cases, case: Ints, measures: Sequence[Measure]
) -> ScoredForecasts:
    rules = snapshot.rules
    columns = {} if built else {name: np.zeros(0) for name in _ALWAYS_GIVEN}
    for forecasts, forecast in built:
        own = case if len(built) == 1 else case[forecasts]
        trial = Trial(
            forecast=forecast,
            actual=cases.actual[own],
            stock=cases.stock[own] if rules.stock == "stock" else np.array(np.inf),
            sold_out=cases.are(State.SOLD_OUT)[own] if rules.stock else None,
            levels=rules.levels,
            service_level=rules.service_level,
            band=[BAND[measure.name] for measure in measures if measure in _BAND_MEASURES],
        )
        for name, values in _measure(trial, measures).items():
            if len(built) == 1:
                columns[name] = values
            else:
                if name not in columns:
                    columns[name] = np.full(case.size, np.nan)
                columns[name][forecasts] = values
    if snapshot.weights is not None:
        columns["weight"] = snapshot.weights[cases.series[case]]
    return ScoredForecasts(case, columns)


def _measure(trial: Trial, measures: Sequence[Measure]) -> dict[str, Floats]:
    scores = vars(trial.forecast.score(trial.actual, trial.stock)) | {"actual": trial.actual}
    measured = ((measure.name, measure.of_trial(trial)) for measure in measures)
    return {name: scores[name] for name in _ALWAYS_GIVEN} | {
        name: np.asarray(values, np.float64) for name, values in measured if values is not None
    }
