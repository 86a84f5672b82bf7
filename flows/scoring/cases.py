"""What happened in each case: one series, origin and target date, which several models may forecast."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...metrics.history.look_back import LookBack
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...sql.calendar.timeline import Reason
from ...sql.snapshot.snapshot import Snapshot, State
from .assembly import Assembly


@dataclass(frozen=True, kw_only=True)
class Cases:
    slot: Ints
    series: Ints
    entry: Ints
    """Its place in the history, or −1."""
    state: NDArray[np.int8]
    reason: Ints
    """Why it is not scored, if so."""
    actual: Floats
    stock: Floats

    def __getitem__(self, which: Ints) -> "Cases":
        return Cases(**{column.name: getattr(self, column.name)[which] for column in fields(self)})

    def are(self, state: State) -> Flags:
        flags: Flags = self.state & state > 0
        return flags


@dataclass(frozen=True)
class Labels:
    """A text for each case, as a code into `texts`."""

    codes: Ints
    texts: list[str]


def _at(column: NDArray[Any], entry: Ints, absent: float) -> NDArray[Any]:
    values = column[entry] if column.size else np.empty(entry.size, column.dtype)
    values[entry < 0] = absent
    return values


def find_cases(snapshot: Snapshot, keys: Ints) -> Cases:
    history = snapshot.history
    slot, series = snapshot.codec.slot(keys), snapshot.codec.series(keys)
    entry = history.find(series, snapshot.slots.period[slot])
    actual = _at(history.values, entry, 0 if history.absent_is_zero else np.nan)
    state = _at(snapshot.outcome("state"), entry, State.LACKS_ROWS)
    has_stock = "stock" in snapshot.history_files.types
    stock = _at(snapshot.outcome("stock"), entry, np.inf) if has_stock else np.full(slot.size, np.inf)
    reason = snapshot.slots.reason[slot]
    open_period = reason == Reason.SCORED
    state[~open_period] = 0
    reason[open_period & np.isnan(actual)] = Reason.NO_ACTUAL
    reason[state & State.NOTHING_TO_SELL > 0] = Reason.NOTHING_TO_SELL
    return Cases(slot=slot, series=series, entry=entry, state=state, reason=reason, actual=actual, stock=stock)


def with_own_actuals(cases: Cases, assembly: Assembly, firsts: Ints) -> Cases:
    """Derived rows bring their actual, which covers the same rows as their forecast."""
    return replace(
        cases,
        actual=assembly.numbers("actual", np.nan, assembly.head[firsts]),
        state=assembly.column("state", firsts).to_numpy(),
        reason=np.full_like(cases.reason, Reason.SCORED),
    )


def look_back(snapshot: Snapshot, cases: Cases) -> LookBack:
    """Each case's rate, and the baseline's parameters, from what was known at its origin."""
    slots, rules = snapshot.slots, snapshot.rules
    first = int(cases.slot.min(initial=slots.period.size))
    ends, window = np.unique(slots.history_end[first : cases.slot.max(initial=0) + 1], return_inverse=True)
    return snapshot.history.look_back(
        cases.series,
        slots.period[cases.slot],
        window[cases.slot - first],
        ends,
        rules.calendar.window,
        fit=rules.baseline and bool(slots.has_origin[cases.slot].any()),
        weekdays=rules.calendar.grain == "day",
    )


def label_cases(snapshot: Snapshot, assembly: Assembly, cases: Cases, kept: Ints, firsts: Ints) -> dict[str, Labels]:
    """Each slice from the forecasts, or else the actuals, or else the series. No value is the empty text.

    `kept` are the scored forecasts, of which `firsts` open a case.
    """
    slices = {}
    for name in snapshot.rules.slices:
        column = f"slice:{name}"
        if assembly.has(column):
            given = _coded(assembly.column(column, kept))
            codes = np.maximum.reduceat(given.codes, firsts)
        elif column in snapshot.history_files.labels:
            given = _coded(pa.chunked_array([[*snapshot.history_files.labels[column], ""]]))
            codes = given.codes[_at(snapshot.outcome(column), cases.entry, -1)]
        else:
            given = _coded(snapshot.series[column])
            codes = given.codes[cases.series]
        slices[name] = Labels(codes, given.texts)
    return slices


def _coded(column: pa.ChunkedArray) -> Labels:
    texts = pc.fill_null(column, "")
    distinct = pc.unique(texts).sort()
    return Labels(pc.index_in(texts, distinct).to_numpy().astype(np.int64), distinct.to_pylist())
