"""Writes a snapshot's history: the actuals that its forecasts meet or look back on."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.arguments import MAX_VALUE
from ...metrics.kernels.compiled import Floats, Ints
from ..calendar.periods import HOUR
from ..errors import InputError, described
from ..session import Session, as_input_errors
from ..survey.survey import Survey
from .snapshot import State, history_file

_HISTORY_BATCH_ROWS = 1 << 20


def _needed_periods(survey: Survey, slots: Ints) -> Ints:
    """The known periods that these slots are scored against or look back on."""
    timeline, ends = survey.timeline, np.unique(survey.slots.history_end[slots])
    targets = np.unique(survey.slots.period[slots])
    edges = np.zeros(timeline.reasons.size + 1, np.int64)
    for first, last in ((ends - survey.rules.calendar.window + 1, ends), (targets, targets)):
        np.add.at(edges, np.clip(first - timeline.first, 0, edges.size - 1), 1)
        np.add.at(edges, np.clip(last + 1 - timeline.first, 0, edges.size - 1), -1)
    return np.flatnonzero((np.cumsum(edges)[:-1] > 0) & timeline.known) + timeline.first


def _history_stream(session: Session, survey: Survey, periods: Ints, merges: bool) -> pa.RecordBatchReader:
    reading, rules, calendar = survey.reading, survey.rules, survey.rules.calendar
    relations = reading.outcomes
    sides = []
    for side, relation in relations.items():
        dates = survey.outcome_dates[side]
        sides.append((side, relation.name, session.register(dates.filter(np.isin(dates["period"], periods)))))
    bounds = [calendar.start(periods), calendar.start(periods + 1)]
    rows = (bounds[1] - bounds[0]) // (rules.finer_step or 1)
    if rules.finer_step == HOUR:
        # The day on which the clocks go forward has 23 hours.
        local = (pa.array(bound, pa.timestamp("s")) for bound in bounds)
        start, end = (
            pc.assume_timezone(times, rules.timezone, ambiguous="earliest", nonexistent="latest") for times in local
        )
        rows = np.minimum(rows, pc.hours_between(start.cast(pa.timestamp("s")), end.cast(pa.timestamp("s"))).to_numpy())
    adds_up = rules.transactions or rules.finer_step or reading.stock
    return session.stream(
        "snapshot/history",
        _HISTORY_BATCH_ROWS,
        sides=sides,
        codes=survey.series_codes,
        periods=session.register(pa.table({"period": periods, "rows": rows})),
        columns=[name for relation in relations.values() for name in relation.types],
        slices=list(dict.fromkeys(name for relation in relations.values() for name in relation.slices)),
        rules=rules,
        embedded=reading.actuals_are_embedded,
        adds_up=adds_up,
        merges=merges or adds_up,
    )


def write_history(
    session: Session, survey: Survey, slots: Ints, ids: pa.ChunkedArray, folder: Path, merges: bool = False
) -> tuple[dict[str, np.dtype[Any]], dict[str, list[str]], Floats]:
    """Returns each column's type, the texts behind each slice's codes, and the sales of each period.

    Merging repeated rows doubles the cost, so unless some are certain, it starts over with `merges` on meeting one.
    """
    merges = merges or survey.outcome_dates["actuals"]["filled"].to_numpy().max(initial=0) > len(ids)
    timeline, last, repeats = survey.timeline, -1, False
    rows_by_series, sales = np.zeros(len(ids), np.int64), np.zeros(timeline.reasons.size)
    with as_input_errors(survey.reading.actuals.label), ExitStack() as stack:
        reader = _history_stream(session, survey, _needed_periods(survey, slots), merges)
        labels: dict[str, dict[str | None, int]] = {name: {} for name in reader.schema.names if ":" in name}
        kinds = {"period": np.int32, "value": np.float64, "state": np.int8, "stock": np.float64}
        types = {name: np.dtype(kinds.get(name, np.int32)) for name in reader.schema.names[1:]}
        files = [stack.enter_context(history_file(folder, index).open("wb")) for index in range(len(types))]
        for batch in reader:
            columns = {name: _coded(batch[name], labels.get(name)) for name in batch.schema.names}
            keys = (columns["series"].astype(np.int64) << 32) + (columns["period"] - timeline.first)
            if repeats := not np.diff(keys, prepend=last).all():
                reader.close()
                break
            last = keys[-1]
            _refuse_bad_actuals(survey, columns, ids)
            rows_by_series += np.bincount(columns["series"], minlength=len(ids))
            sales += np.bincount(columns["period"] - timeline.first, np.fmax(columns["value"], 0), sales.size)
            for name, file in zip(types, files, strict=True):
                file.write(columns[name].data)
    if repeats:
        return write_history(session, survey, slots, ids, folder, merges=True)
    np.save(folder / "offsets.npy", np.concatenate([[0], np.cumsum(rows_by_series)]))
    return types, {name: [text or "" for text in texts] for name, texts in labels.items()}, sales


def _coded(column: pa.Array, labels: dict[str | None, int] | None) -> Any:
    if labels is None:
        return column.to_numpy()
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    codes = [labels.setdefault(text, len(labels)) for text in encoded.dictionary.to_pylist()]
    return np.array(codes, np.int32)[encoded.indices.to_numpy()]


def _refuse_bad_actuals(survey: Survey, columns: dict[str, Any], ids: pa.ChunkedArray) -> None:
    faults = {
        "has rows for the same series and date that disagree": (
            columns["state"] >= State.CONFLICT,
            "If they are sales lines, set transactions = true in [actuals] (or pass --transactions). If more "
            'columns make up the id, list them all, as in columns = { series_id = ["store", "sku"] }.',
        ),
        f"has an `actual` above the limit of {MAX_VALUE:g}": (columns["value"] > MAX_VALUE, "Correct those rows."),
    }
    for fault, (flags, remedy) in faults.items():
        if flags.any():
            rows = [
                {
                    "series_id": ids[int(columns["series"][row])].as_py(),
                    "date": survey.rules.calendar.name(int(columns["period"][row])),
                }
                for row in np.flatnonzero(flags)[:3]
            ]
            reading = survey.reading
            label = reading.actuals.label + (f" or {reading.stock.label}" if reading.stock else "")
            raise InputError(f"{label} {fault}:{described(rows)}{remedy}")
