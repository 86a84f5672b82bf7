"""A stretch is one series in one span: what it sold, and which models forecast all of it."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...metrics.kernels.grouping import add_by_cell, number_groups
from ...sql.calendar.slots import Slots
from ...sql.calendar.timeline import Reason
from ...sql.derive.spans import Spans, is_idle, reasons_by_period
from ...sql.snapshot.snapshot import Snapshot, State
from ..scoring.assembly import Assembly
from ..scoring.building import Builder
from ..scoring.cases import Cases, find_cases
from ..scoring.runs import ranges, starts_of_runs
from ..scoring.selecting import chosen_rows
from ..scoring.trials import Distributions


@dataclass(frozen=True, kw_only=True)
class PartsOfStretches:
    """A value for each forecast of a single period."""

    built: Distributions
    cell: Ints
    """Its stretch × the number of models + its model."""
    used: Flags
    period: Ints
    actual: Floats
    stock: Floats
    below_zero: Floats
    """What was sent as its mean, where that was read as 0."""


@dataclass(frozen=True, kw_only=True)
class Stretches:
    span: Ints
    series: Ints
    reason: Ints
    actual: Floats
    sold_out: Flags
    offered: Flags
    """Stretches × models: whether the model forecast any of it."""
    complete: Flags
    """The same for a usable forecast of every period that counts, where the stretch is scored."""
    parts: PartsOfStretches


class StretchFinder:
    def __init__(self, snapshot: Snapshot, spans: Spans, lengths: Ints) -> None:
        self._snapshot, self._spans, self._lengths = snapshot, spans, lengths
        reasons = reasons_by_period(snapshot)
        periods, none = np.arange(reasons.size) + snapshot.timeline.first, np.zeros_like(reasons)
        # A period that nobody forecast has no slot, but its sales still decide whether a span is whole.
        slots = Slots(period=periods, origin=none, has_origin=none > 0, horizon=none, history_end=none, reason=reasons)
        self._every_period = replace(snapshot, slots=slots)

    def find(self, rows: pa.Table) -> Stretches | None:
        snapshot, spans, codec = self._snapshot, self._spans, self._snapshot.codec
        rows = self._inside_spans(chosen_rows(snapshot, rows) if len(rows) else rows)
        if not len(rows):
            return None
        assembly = Assembly(rows, snapshot)
        opens = starts_of_runs(assembly.key >> codec.model_bits)
        case, keys = np.cumsum(opens) - 1, assembly.key[opens]
        span, series = self._span_of(keys), codec.series(keys)
        stretch, firsts = number_groups(span, series << 20)
        span, series, period = span[firsts], series[firsts], snapshot.slots.period[codec.slot(keys)]

        reason = spans.slots.reason[span]
        sizes = (spans.last - spans.first + 1)[span] * (reason == Reason.SCORED)
        cases, owner = self._cases(span, series, sizes), np.repeat(np.arange(span.size), sizes)
        counts = cases.reason == Reason.SCORED
        needed = add_by_cell(owner, span.size, counts)
        unknown = add_by_cell(owner, span.size, ~counts & ~is_idle(cases.reason))
        reason[(sizes > 0) & (needed == 0)] = Reason.NOTHING_TO_SELL
        reason[unknown > 0] = Reason.NO_ACTUAL

        # One more entry stands for the periods of stretches that are not scored.
        starts = np.cumsum(sizes) - sizes - spans.first[span]
        entry = np.where((reason == Reason.SCORED)[stretch], starts[stretch] + period, owner.size)[case]
        builder, valid = Builder(assembly, snapshot), np.zeros(case.size, np.bool_)
        built, below_zero = list(builder.build(np.append(counts, False)[entry])), np.zeros(case.size)
        for forecasts, _ in built:
            valid[forecasts] = True
        for forecasts, sent in builder.negative_means:
            below_zero[forecasts] = sent
        shape = span.size, len(snapshot.models)
        cell = stretch[case] * shape[1] + codec.model(assembly.key)
        complete = add_by_cell(cell, shape[0] * shape[1], valid).reshape(shape) == np.maximum(needed, 1)[:, None]
        return Stretches(
            span=span,
            series=series,
            reason=reason,
            actual=add_by_cell(owner, span.size, np.where(counts, cases.actual, 0)),
            sold_out=add_by_cell(owner, span.size, counts & cases.are(State.SOLD_OUT)) > 0,
            offered=np.bincount(cell, minlength=complete.size).reshape(shape) > 0,
            complete=complete,
            parts=PartsOfStretches(
                built=built,
                cell=cell,
                used=valid & complete.ravel()[cell],
                period=period[case],
                actual=np.append(cases.actual, 0)[entry],
                stock=np.append(cases.stock, np.inf)[entry],
                below_zero=below_zero,
            ),
        )

    def _span_of(self, keys: Ints) -> Ints:
        spans, codec = self._spans, self._snapshot.codec
        length = np.searchsorted(spans.lengths, self._lengths)[codec.series(keys)] if spans.lengths.size > 1 else 0
        return np.asarray(spans.of_family[spans.family_of_slot[codec.slot(keys)], length])

    def _inside_spans(self, rows: pa.Table) -> pa.Table:
        """A shard holds whole families, which reach as far as the longest lead time."""
        if (self._lengths == self._spans.lengths[-1]).all():
            return rows
        key, codec = rows["key"].to_numpy(), self._snapshot.codec
        span, period = self._span_of(key), self._snapshot.slots.period[codec.slot(key)]
        return rows.filter((self._lengths[codec.series(key)] > 0) & (span >= 0) & (period <= self._spans.last[span]))

    def _cases(self, span: Ints, series: Ints, sizes: Ints) -> Cases:
        snapshot = self._every_period
        slot = ranges(self._spans.first[span] - snapshot.timeline.first, sizes)
        return find_cases(snapshot, snapshot.codec.pack(slot, np.repeat(series, sizes) << snapshot.codec.model_bits))
