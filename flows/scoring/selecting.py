"""Keeps the rows that `horizons` and `only` choose. The others are not read, as far as a report knows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Flags, Floats
from ...sql.scores.tables import SLICE
from ...sql.snapshot.snapshot import Snapshot
from .assembly import Assembly
from .cases import find_cases, label_cases
from .runs import starts_of_runs


def _among(texts: Sequence[str] | pa.ChunkedArray, values: Sequence[str]) -> Flags:
    given = texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts], pa.string())
    flags: Flags = pc.is_in(pc.fill_null(given, ""), pa.array(values, pa.string())).to_numpy()
    return flags


def chosen_slots(snapshot: Snapshot) -> Flags:
    slots, horizons = snapshot.slots, snapshot.rules.horizons
    chosen = np.full(slots.horizon.size, not horizons)
    for low, high in horizons:
        chosen |= slots.has_origin & (slots.horizon >= low) & (slots.horizon <= high)
    return chosen


def chosen_rows(snapshot: Snapshot, rows: pa.Table) -> pa.Table:
    codec, rules = snapshot.codec, snapshot.rules
    if rules.horizons:
        rows = rows.filter(chosen_slots(snapshot)[codec.slot(rows["key"].to_numpy())])
    if not rules.only:
        return rows
    assembly = Assembly(rows, snapshot)
    firsts = np.flatnonzero(starts_of_runs(assembly.key >> codec.model_bits))
    cases = find_cases(snapshot, assembly.key[firsts])
    labels = label_cases(snapshot, assembly, cases, np.arange(assembly.key.size), firsts)
    chosen = np.ones(firsts.size, np.bool_)
    for name, values in rules.only.items():
        if name == "series_id":
            chosen &= _among(snapshot.series[name], values)[cases.series]
        else:
            chosen &= _among(labels[name].texts, values)[labels[name].codes]
    wanted = assembly.key[firsts[chosen]] >> codec.model_bits
    return rows.filter(np.isin(rows["key"].to_numpy() >> codec.model_bits, wanted))


def chosen_sales(snapshot: Snapshot) -> Floats | None:
    """For each period of the timeline, what the chosen part sold. None if only the forecasts say what is chosen."""
    files = snapshot.history_files
    if not snapshot.rules.only:
        return files.sales
    history = snapshot.history
    chosen = history.values > 0
    for name, values in snapshot.rules.only.items():
        column = name if name == "series_id" else SLICE + name
        if column in files.labels:
            chosen &= _among(files.labels[column], values)[files.column(column)]
        elif column in snapshot.series.column_names:
            chosen &= np.repeat(_among(snapshot.series[column], values), np.diff(history.offsets))
        else:
            return None
    sales: Floats = np.bincount(
        history.periods[chosen] - history.first_period, history.values[chosen], files.sales.size
    ).astype(np.float64)
    return sales
