"""Accounts for every forecast that was read: its form, why it is left out, and what is odd about it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...metrics import Forecast, Quantiles
from ...metrics.findings import Count, CountKind, Exclusion
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ...metrics.kernels.grouping import add_columns
from ...sql.calendar.timeline import Reason
from ...sql.shapes import FORM_OF_SHAPE
from ...sql.snapshot.snapshot import Snapshot, State
from .assembly import Assembly
from .cases import Cases

Counted = list[tuple[CountKind, Ints | Flags]]
"""Kinds of count, each with the forecasts of an assembly that it counts."""


def count_forecasts(assembly: Assembly, built: Sequence[tuple[Ints, Forecast]], wanted: Flags, valid: Flags) -> Counted:
    counted: Counted = [
        (Count.READ, np.ones_like(valid)),
        (Count.READ, assembly.duplicates),
        (Exclusion.DUPLICATE, assembly.duplicates),
        (Count.REPEATED_ROW, assembly.with_repeated_row),
        (Exclusion.INVALID, wanted & ~valid),
    ]
    counted += [(form, valid & (assembly.shape == shape.value)) for shape, form in FORM_OF_SHAPE.items()]
    for forecasts, forecast in built:
        if isinstance(forecast, Quantiles):
            counted.append((Count.CROSSED, forecasts[forecast.crossed]))
            if not forecast.has(0.5):
                counted.append((Count.NO_MEDIAN, forecasts))
    return counted


def count_outcomes(snapshot: Snapshot, cases: Cases, case: Ints, valid: Flags) -> Counted:
    scored, lacks_rows = cases.reason == Reason.SCORED, cases.are(State.LACKS_ROWS)
    of_any: dict[CountKind, Flags] = {
        **{Exclusion[reason.name]: cases.reason == reason for reason in Reason if reason},
        Count.ABSENT_ROW: lacks_rows & ~cases.are(State.NOTHING_TO_SELL),
        Count.EMPTY_ACTUAL: (cases.reason == Reason.NO_ACTUAL) & (cases.entry >= 0) & ~lacks_rows,
        Count.ZERO_ACTUAL: scored & (cases.actual == 0),
        Count.SINGLE_UNIT: scored & (cases.actual == 1),
        Count.FRACTIONAL_ACTUAL: scored & (cases.actual != np.floor(cases.actual)),
        Count.REPEATED_ACTUAL: cases.are(State.REPEATED),
        Count.SOLD_OUT: scored & cases.are(State.SOLD_OUT),
        Count.OVERSOLD: cases.are(State.OVERSOLD),
    }
    counted: Counted = [(kind, flags[case]) for kind, flags in of_any.items() if flags.any()]
    if snapshot.rules.stock == "stock":
        counted.append((Count.NO_STOCK, valid & (cases.stock == np.inf)[case]))
    if snapshot.weights is not None:
        counted.append((Count.NO_WEIGHT, valid & np.isnan(snapshot.weights[cases.series])[case]))
    return counted


def count_by_cell(counted: Counted, cell: Ints, cells: int) -> dict[CountKind, Floats]:
    """`cell` is that of each forecast of the assembly. Kinds that count nothing are left out."""
    flagged = [(kind, which) for kind, which in counted if which.dtype == np.bool_ and which.any()]
    counts: dict[CountKind, Floats] = defaultdict(lambda: np.zeros(cells))
    for (kind, _), n in zip(flagged, add_columns(cell, cells, [flags for _, flags in flagged]), strict=True):
        counts[kind] += n
    for kind, which in counted:
        if which.dtype != np.bool_ and which.size:
            counts[kind] += np.bincount(cell[which], minlength=cells)
    return counts
