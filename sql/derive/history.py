"""Writes a total's history: what its series sold in each of its periods."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...metrics.arguments import MAX_VALUE
from ...metrics.history.summed import Runs, summed_history
from ...metrics.kernels.compiled import Flags, Ints
from ..calendar.timeline import Reason, Timeline
from ..snapshot.snapshot import HistoryFiles, Snapshot, State, history_file
from .groups import Groups
from .spans import Spans, first_within, holding, reasons_by_period, reasons_of_runs

_VALUES_AT_ONCE = 1 << 22
_TYPES: dict[str, np.dtype[Any]] = {"period": np.dtype("i4"), "value": np.dtype("f8"), "state": np.dtype("i1")}


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """What a total adds up."""

    parts: Snapshot
    spans: Spans
    groups: Groups
    lengths: Ints
    """The horizons of each group, as `lengths_of` gives them."""


def _timeline(parts: Timeline, first: int, reasons: Ints) -> Timeline:
    """With nothing to remark on its periods: what is odd in the data shows at the bottom level."""
    arrays = {name: values for name, values in vars(parts).items() if isinstance(values, np.ndarray)}
    plain: dict[str, Any] = {name: np.zeros(reasons.size, values.dtype) for name, values in arrays.items()}
    return replace(replace(parts, **plain), first=first, reasons=reasons)


def write_history(derivation: Derivation, used: Flags, folder: Path) -> HistoryFiles:
    """Of the `used` series alone, so that one that nobody forecasts is in no baseline.

    Over horizons, a period holds the span that ends with it, so no period knows of later sales.
    """
    parts, spans, groups = derivation.parts, derivation.spans, derivation.groups
    coarse, fine, given = spans.calendar, parts.rules.calendar, parts.timeline
    ends = holding(coarse, fine, np.array([given.first, min(given.newest, spans.last.max())]))
    periods = np.arange(ends[0], max(ends) + 1)
    first, last = first_within(coarse, fine, periods), first_within(coarse, fine, periods + 1) - 1
    timeline = _timeline(given, int(ends[0]), reasons_of_runs(parts, first - spans.lengths.min() + 1, last))
    closed = reasons_by_period(parts) == Reason.NO_TRADING
    runs = Runs(first=first - given.first, last=last - given.first, closed=closed)

    members = np.flatnonzero(used)
    members = members[np.argsort(groups.of_series[members], kind="stable")]
    bounds = np.searchsorted(groups.of_series[members], np.arange(len(groups.series) + 1))
    history = parts.history
    idle = parts.outcome("state") & np.int8(State.NOTHING_TO_SELL) > 0
    counts, sales, step = [np.zeros(1, np.int64)], np.zeros(periods.size), max(_VALUES_AT_ONCE // periods.size, 1)
    with ExitStack() as stack:
        files = [stack.enter_context(history_file(folder, index).open("wb")) for index in range(len(_TYPES))]
        for start in range(0, len(groups.series), step):
            own, earlier = bounds[start : start + step + 1], np.maximum(derivation.lengths[start : start + step] - 1, 0)
            values = np.minimum(summed_history(history, idle, members, own, runs, earlier), MAX_VALUE)
            kept = (values != 0 if history.absent_is_zero else values >= 0) & timeline.known
            kept &= (np.diff(own) > 0)[:, None]
            place, values = np.nonzero(kept)[1], values[kept]
            counts.append(kept.sum(axis=1))
            sales += np.bincount(place, np.fmax(values, 0), sales.size)
            for file, kind, column in zip(files, _TYPES.values(), (periods[place], values, 0 * place), strict=True):
                file.write(column.astype(kind, copy=False).data)
    np.save(folder / "offsets.npy", np.cumsum(np.concatenate(counts)))
    return HistoryFiles(
        folder=folder, timeline=timeline, absent_is_zero=history.absent_is_zero, types=_TYPES, labels={}, sales=sales
    )
