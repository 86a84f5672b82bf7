"""Scores some rows of a snapshot: finds each actual and segment, and runs each form's kernel."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pyarrow as pa

from ...metrics import Forecast, NegativeBinomial, Point, Poisson
from ...metrics.arguments import MAX_VALUE
from ...metrics.catalog.metric import measures_of
from ...metrics.findings import Count
from ...metrics.history.look_back import LookBack
from ...metrics.history.rate_bins import rate_bin
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...sql.calendar.timeline import Reason
from ...sql.scores.tables import BARE_BASELINE, BASELINE, RATE, SOLD_OUT, pattern_bits
from ...sql.shapes import RowShape
from ...sql.snapshot.snapshot import Snapshot, State
from .assembly import Assembly
from .building import Builder
from .cases import Cases, Labels, find_cases, label_cases, look_back, with_own_actuals
from .counting import Counted, count_forecasts, count_outcomes
from .points import previous_points, rps_of_points, scales_of, step_labels
from .runs import numbers_of_runs, some_of, starts_of_runs
from .selecting import chosen_rows
from .suspects import suspect_labels
from .trials import BAND_MEASURES, OUTSIDE, Distributions, ScoredForecasts, score_distributions, stock_of


@dataclass(frozen=True, kw_only=True)
class ScoredChunk:
    cases: Cases
    rate: Floats
    segment: Ints
    pattern: Ints
    """For each case, one number for the set of models that forecast it."""
    slices: dict[str, Labels]
    """The breakdowns: the user's, and ours."""
    steps: dict[str, Labels]
    """The steps of `value_added`, which only the sums are broken down by."""
    suspects: Labels | None
    first_forecast: Ints
    """Of each case."""
    model: Ints
    forecasts: ScoredForecasts
    baselines: dict[str, ScoredForecasts]
    """By their `model` in the sums."""
    keys_read: Ints
    """Of all forecasts, scored or not. `counted` refers to them."""
    counted: Counted


def score_rows(snapshot: Snapshot, rows: pa.Table, *, with_band: bool) -> ScoredChunk:
    assembly = Assembly(chosen_rows(snapshot, rows), snapshot)
    opens = starts_of_runs(assembly.key >> snapshot.codec.model_bits)
    firsts, case = np.flatnonzero(opens), numbers_of_runs(opens)
    cases = find_cases(snapshot, assembly.key[firsts])
    if assembly.has("actual"):
        cases = with_own_actuals(cases, assembly, firsts)

    wanted, builder = (cases.reason == Reason.SCORED)[case], Builder(assembly, snapshot)
    built = list(builder.build(wanted))
    valid = np.zeros_like(wanted)
    for forecasts, _ in built:
        valid[forecasts] = True
    counted = count_forecasts(assembly, built, wanted, valid) + count_outcomes(snapshot, cases, case, valid)
    counted += [(Count.NEGATIVE_MEAN, forecasts) for forecasts, _ in builder.negative_means]

    kept = np.flatnonzero(valid)
    if kept.size < valid.size:
        opens = starts_of_runs(case[kept])
        cases, firsts, case = cases[case[kept[opens]]], np.flatnonzero(opens), numbers_of_runs(opens)
        place = np.cumsum(valid) - 1
        built = [(place[forecasts], forecast) for forecasts, forecast in built]
    model, shape = snapshot.codec.model(some_of(assembly.key, kept)), some_of(assembly.shape, kept)

    seen, scales = look_back(snapshot, cases), scales_of(snapshot, cases)
    measures = [*measures_of(snapshot.catalog.values()), OUTSIDE, *(BAND_MEASURES if with_band else [])]
    of_cases = scales | ({} if snapshot.weights is None else {"weight": snapshot.weights[cases.series]})
    scored = score_distributions(snapshot, built, cases, case, measures=measures, of_cases=of_cases)
    columns = scored.columns
    for forecasts, sent in builder.negative_means:
        columns["point"][np.searchsorted(kept, forecasts[valid[forecasts]])] = sent[valid[forecasts]]
    is_bare_mean = (shape == RowShape.POISSON.value) & ~builder.has_extra_zeros(kept)
    columns["point_rps"] = rps_of_points(columns, stock_of(snapshot, cases, case), is_bare_mean)
    columns |= previous_points(snapshot, cases, case, model, columns["point"])
    counted.append((Count.NO_SCALE, kept[np.isnan(columns["scale"])] if scales else kept))

    expected = cache(partial(_expected_demand, built, case, firsts))
    # With no history, the models' average forecast stands in.
    rate = np.where(np.isnan(seen.rate), expected(), seen.rate) if np.isnan(seen.rate).any() else seen.rate
    is_certain = shape == RowShape.POINT.value
    bare = np.logical_or.reduceat(is_certain | (shape == RowShape.POISSON.value), firsts)
    baselines = _score_baselines(snapshot, cases, seen, of_cases, bare=bare, certain=bool(is_certain.any()))
    pattern = np.bitwise_xor.reduceat(pattern_bits(snapshot.models)[model], firsts)
    pattern[baselines[BASELINE].case] ^= pattern_bits([BASELINE])
    return ScoredChunk(
        cases=cases,
        rate=rate,
        segment=np.searchsorted(list(snapshot.rules.segments.values()), rate, side="right") - 1,
        pattern=pattern,
        slices=_our_labels(snapshot, cases, rate) | label_cases(snapshot, assembly, cases, kept, firsts),
        steps=step_labels(snapshot, cases, case, model, columns["point"]),
        suspects=None if assembly.has("actual") else suspect_labels(snapshot, cases, seen, expected),
        first_forecast=firsts,
        model=model,
        forecasts=scored,
        baselines=baselines,
        keys_read=assembly.key,
        counted=counted,
    )


def _our_labels(snapshot: Snapshot, cases: Cases, rate: Floats) -> dict[str, Labels]:
    bins = rate_bin(rate)
    labels = {RATE: Labels(bins, [str(index) for index in range(bins.max(initial=0) + 1)])}
    if snapshot.rules.stock == "in_stock":
        labels[SOLD_OUT] = Labels(cases.are(State.SOLD_OUT).astype(np.int64), ["in stock", "sold out"])
    return labels


def _expected_demand(built: Distributions, case: Ints, firsts: Ints) -> Floats:
    """The models' average, for each case."""
    expected = np.empty(case.size)
    for forecasts, forecast in built:
        expected[forecasts] = np.clip(forecast.expected_demand(), 0, MAX_VALUE)
    average: Floats = np.minimum(np.add.reduceat(expected, firsts) / np.diff(firsts, append=case.size), MAX_VALUE)
    return average


def _score_baselines(
    snapshot: Snapshot, cases: Cases, seen: LookBack, of_cases: dict[str, Floats], *, bare: Flags, certain: bool
) -> dict[str, ScoredForecasts]:
    """In the `bare` cases, some model gave no spread, and the baseline meets it without its own."""
    fitted = snapshot.slots.has_origin[cases.slot] & (seen.baseline_size > 0)
    mean, measures = np.minimum(seen.baseline_mean, MAX_VALUE), measures_of(snapshot.catalog.may_rank)

    def scored(case: Ints, forecast: Forecast) -> ScoredForecasts:
        built = [(np.arange(case.size), forecast)] if case.size else []
        return score_distributions(snapshot, built, cases, case, measures=measures, of_cases=of_cases)

    own, plain = np.flatnonzero(fitted), np.flatnonzero(fitted & bare)
    return {
        BASELINE: scored(own, NegativeBinomial(some_of(mean, own), some_of(seen.baseline_size, own))),
        BARE_BASELINE: scored(plain, Point(mean[plain]) if certain else Poisson(mean[plain])),
    }
