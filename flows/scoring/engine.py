"""Scores some rows of a snapshot: finds each actual and segment, and runs each form's kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics import Forecast, NegativeBinomial, Quantiles, Scores, pinball_loss
from ...metrics.catalog import INTERVALS
from ...metrics.forms.forecast import SCORE_FIELDS
from ...metrics.history.look_back import History
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...sql.calendar.timeline import Reason
from ...sql.rules import Rules
from ...sql.scores.tally import BASELINE, pattern_bits
from ...sql.snapshot.snapshot import Snapshot, State
from .assembly import FORMS, Assembly, starts_of_runs

BAND = (0.1, 0.9)
"""The levels of the `low` and `high` quantiles that are kept with each score."""


@dataclass
class Cases:
    """A case is one series, origin and target date: what several models forecast."""

    slot: Ints
    series: Ints
    entry: Ints
    """Its place in the history, or −1."""
    state: NDArray[np.int8]
    actual: Floats
    stock: Floats

    def __getitem__(self, which: Ints | slice) -> "Cases":
        return Cases(*(getattr(self, column.name)[which] for column in fields(self)))


@dataclass
class Results:
    """Scores for some forecasts, in order of their cases."""

    case: Ints
    actual: Floats
    scores: Floats
    """`Scores` fields × forecasts."""
    extra: dict[str, Floats] = field(default_factory=dict)

    def put(self, rows: Ints | slice, name: str, values: NDArray[Any]) -> None:
        if name not in self.extra:
            self.extra[name] = np.full(self.case.size, np.nan)
        self.extra[name][rows] = values


@dataclass
class Scored:
    cases: Cases
    rate: Floats
    segment: Ints
    pattern: Ints
    """For each case, one number for the set of models that forecast it."""
    slices: dict[str, tuple[Ints, list[str]]]
    """For each breakdown, the cases' codes and the texts that they stand for."""
    model: Ints
    results: Results
    baseline: Results
    counted: list[tuple[str, Ints]]
    """Kinds of count, each with the keys of the forecasts that it counts."""


def score_rows(snapshot: Snapshot, rows: pa.Table, with_band: bool) -> Scored:
    codec, rules, history = snapshot.codec, snapshot.rules, snapshot.history()
    assembly = Assembly(rows, snapshot)
    opens = starts_of_runs(assembly.key >> codec.model_bits)
    case = np.cumsum(opens) - 1
    cases, reasons = _find_actuals(snapshot, history, assembly.key[opens])
    wanted = (reasons == Reason.SCORED)[case]
    built = list(assembly.build(wanted))
    valid = np.zeros_like(wanted)
    for forecasts, _ in built:
        valid[forecasts] = True
    counted = _counts(assembly, cases, reasons, case, wanted & ~valid, valid)

    for forecasts, forecast in built:
        if isinstance(forecast, Quantiles):
            counted.append(("crossed", assembly.key[forecasts[forecast.crossed]]))
            counted += [] if forecast.has(0.5) else [("no_median", assembly.key[forecasts])]

    if rules.stock == "stock":
        counted.append(("no_stock", assembly.key[valid & (cases.stock == np.inf)[case]]))
    if rules.weight:
        unweighted = np.isnan(snapshot.series["weight"].to_numpy())[cases.series]
        counted.append(("no_weight", assembly.key[valid & unweighted[case]]))

    kept = np.flatnonzero(valid)
    if kept.size < valid.size:
        opens = starts_of_runs(case[kept])
        cases, case = cases[case[kept[opens]]], np.cumsum(opens) - 1
        place = np.cumsum(valid) - 1
        built = [(place[forecasts], forecast) for forecasts, forecast in built]
    firsts = np.flatnonzero(opens)
    results = Results(case, cases.actual[case], np.empty((SCORE_FIELDS, case.size)))
    for forecasts, forecast in built:
        _score_form(results, forecasts, forecast, cases, rules, [rules.service_level, *BAND * with_band])

    rate, baseline = _look_back(snapshot, history, cases)
    if np.isnan(rate).any():
        expected = np.empty(case.size)
        for forecasts, forecast in built:
            expected[forecasts] = np.maximum(forecast.expected_demand(), 0)
        rate = np.where(np.isnan(rate), np.bincount(case, expected) / np.bincount(case), rate)
    segment = np.searchsorted(list(rules.segments.values()), rate, side="right") - 1
    model = codec.model(assembly.key[kept])
    pattern = np.bitwise_xor.reduceat(pattern_bits(snapshot.models)[model], firsts)
    pattern[baseline.case] ^= pattern_bits([BASELINE])
    slices = _slices(snapshot, assembly, kept, firsts, cases)
    return Scored(cases, rate, segment, pattern, slices, model, results, baseline, counted)


def _at(column: NDArray[Any], entry: Ints, absent: float) -> NDArray[Any]:
    values = column[entry] if column.size else np.empty(entry.size, column.dtype)
    values[entry < 0] = absent
    return values


def _find_actuals(snapshot: Snapshot, history: History, keys: Ints) -> tuple[Cases, Ints]:
    slot, series = snapshot.codec.slot(keys), snapshot.codec.series(keys)
    entry = history.find(series, snapshot.slots.period[slot])
    actual = _at(history.values, entry, 0 if history.absent_is_zero else np.nan)
    state = _at(snapshot.outcome("state"), entry, State.LACKS_ROWS)
    has_stock = "stock" in snapshot.history_types
    stock = _at(snapshot.outcome("stock"), entry, np.inf) if has_stock else np.full(slot.size, np.inf)
    reasons = snapshot.slots.reason[slot]
    open_period = reasons == Reason.SCORED
    state[~open_period] = 0
    reasons[open_period & np.isnan(actual)] = Reason.NO_ACTUAL
    reasons[state & State.NOTHING_TO_SELL > 0] = Reason.NOTHING_TO_SELL
    return Cases(slot, series, entry, state, actual, stock), reasons


def _counts(
    assembly: Assembly, cases: Cases, reasons: Ints, case: Ints, invalid: Flags, valid: Flags
) -> list[tuple[str, Ints]]:
    key, odd = assembly.key, assembly.odd
    counted = [
        ("read", key),
        ("read", key[odd.duplicate]),
        ("duplicate", key[odd.duplicate]),
        ("repeated_row", key[odd.repeated_row]),
        (Reason.INVALID.name.lower(), key[invalid]),
        *(("negative_mean", key[forecasts]) for forecasts in odd.negative_mean),
    ]
    for form, shapes in FORMS.items():
        counted.append((form, key[valid & ((assembly.shape == shapes[0]) | (assembly.shape == shapes[-1]))]))
    scored, state = reasons == Reason.SCORED, cases.state
    of_cases = {reason.name.lower(): reasons == reason for reason in Reason if reason} | {
        "absent_row": state & (State.LACKS_ROWS | State.NOTHING_TO_SELL) == State.LACKS_ROWS,
        "empty_actual": (reasons == Reason.NO_ACTUAL) & (cases.entry >= 0) & (state & State.LACKS_ROWS == 0),
        "zero_actual": scored & (cases.actual == 0),
        "single_unit": scored & (cases.actual == 1),
        "fractional_actual": scored & (cases.actual != np.floor(cases.actual)),
        "repeated_actual": state & State.REPEATED > 0,
        "sold_out": scored & (state & State.SOLD_OUT > 0),
        "oversold": state & State.OVERSOLD > 0,
    }
    return counted + [(kind, key[flags[case]]) for kind, flags in of_cases.items() if flags.any()]


def _score_form(
    results: Results, forecasts: Ints, forecast: Forecast, cases: Cases, rules: Rules, levels: Sequence[float] = ()
) -> None:
    """`levels` is empty, or the service level, or that and the BAND."""
    rows = slice(None) if forecasts.size == results.case.size else forecasts
    actual = results.actual[rows]
    stock = cases.stock[results.case[rows]] if rules.stock == "stock" else np.array(np.inf)
    scores = forecast.score(actual, stock)
    for index, score in enumerate(fields(Scores)):
        results.scores[index, rows] = getattr(scores, score.name)
    if rules.levels:
        results.put(rows, "wis", forecast.wis(actual, rules.levels, stock))
    if not levels:
        return

    rising = sorted(set(levels))
    values, cdf = (dict(zip(rising, each.T, strict=True)) for each in forecast.quantile_and_cdf(rising, stock))
    for name, level in zip(("low", "high"), levels[1:], strict=False):
        results.put(rows, name, values[level])
    if not isinstance(forecast, Quantiles) or forecast.has(rules.service_level):
        order = values[rules.service_level]
        results.put(rows, "covered", actual <= order)
        if rules.stock:
            in_stock = cases.state[results.case[rows]] & State.SOLD_OUT == 0
            results.put(rows, "covered_in_stock", (actual <= order) & in_stock)
        results.put(rows, "expected_cover", cdf[rules.service_level])
        results.put(rows, "pinball", pinball_loss(rules.service_level, order, actual))
    for percent in INTERVALS:
        ends = [(100 - percent) / 200, (100 + percent) / 200]
        if isinstance(forecast, Quantiles) and forecast.has(ends):
            low, high = forecast.quantile_and_cdf(ends, stock)[0].T
            results.put(rows, f"inside_{percent}", (low <= actual) & (actual <= high))


def _look_back(snapshot: Snapshot, history: History, cases: Cases) -> tuple[Floats, Results]:
    """Each case's rate, and the baseline's scores where there is an origin with history."""
    slots, rules = snapshot.slots, snapshot.rules
    first = int(cases.slot.min(initial=slots.period.size))
    ends, window = np.unique(slots.history_end[first : cases.slot.max(initial=0) + 1], return_inverse=True)
    has_origin = slots.has_origin[cases.slot]
    seen = history.look_back(
        cases.series,
        slots.period[cases.slot],
        window[cases.slot - first],
        ends,
        rules.calendar.window,
        fit=rules.baseline and bool(has_origin.any()),
        weekdays=rules.calendar.grain == "day",
    )
    fitted = np.flatnonzero(has_origin & (seen.baseline_size > 0))
    baseline = Results(fitted, cases.actual[fitted], np.empty((SCORE_FIELDS, fitted.size)))
    if fitted.size:
        forecast = NegativeBinomial(seen.baseline_mean[fitted], seen.baseline_size[fitted])
        _score_form(baseline, np.arange(fitted.size), forecast, cases, rules)
    return seen.rate, baseline


def _slices(
    snapshot: Snapshot, assembly: Assembly, kept: Ints, firsts: Ints, cases: Cases
) -> dict[str, tuple[Ints, list[str]]]:
    """Each slice from the forecasts, or else the actuals, or else the series. No value is the empty text."""
    slices = {}
    for name in snapshot.rules.slices:
        column = f"slice:{name}"
        if assembly.has(column):
            codes, texts = _ranked(assembly.column(column, kept))
            slices[name] = np.maximum.reduceat(codes, firsts), texts
        elif column in snapshot.history_labels:
            codes, texts = _ranked(pa.chunked_array([[*snapshot.history_labels[column], ""]]))
            slices[name] = codes[_at(snapshot.outcome(column), cases.entry, -1)], texts
        else:
            codes, texts = _ranked(snapshot.series[column])
            slices[name] = codes[cases.series], texts
    return slices


def _ranked(column: pa.ChunkedArray) -> tuple[Ints, list[str]]:
    texts = pc.fill_null(column, "")
    distinct = pc.unique(texts).sort()
    return pc.index_in(texts, distinct).to_numpy().astype(np.int64), distinct.to_pylist()
