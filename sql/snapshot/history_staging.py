"""Writes a snapshot's history: the actuals that its forecasts meet or look back on."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.arguments import MAX_VALUE
from ...metrics.history.scales import Carried
from ...metrics.kernels.compiled import Ints
from ..calendar.steps import DAY
from ..errors import InputError, described
from ..rules import Rules
from ..session import Session, Sql, as_input_errors
from ..survey.survey import Survey
from .snapshot import HistoryFiles, State, history_file

_HISTORY_BATCH_ROWS = 1 << 20


def known_periods(survey: Survey, first: int, last: int) -> Ints:
    periods: Ints = np.flatnonzero(survey.timeline.known) + survey.timeline.first
    return periods[(periods >= first) & (periods <= last)]


def needed_periods(survey: Survey, slots: Ints, carried: Carried) -> Ints:
    """The periods that these slots are scored against or look back on."""
    rules, ends = survey.rules, survey.slots.history_end[slots]
    first = min(ends.min() - rules.calendar.window, carried.through - rules.season) + 1
    return known_periods(survey, first, survey.slots.period[slots].max())


def _rows_in_full_periods(rules: Rules, periods: Ints) -> Ints:
    if rules.finer_step is None:
        return np.ones_like(periods)
    rows = rules.calendar.rows_in(periods, rules.finer_step)
    if rules.finer_step >= DAY:
        return rows
    # The day on which the clocks go forward has 23 hours.
    local = (pa.array(rules.calendar.start(each), pa.timestamp("s")) for each in (periods, periods + 1))
    start, end = (
        pc.assume_timezone(times, rules.timezone, ambiguous="earliest", nonexistent="latest").cast(pa.int64())
        for times in local
    )
    return np.asarray(np.minimum(rows, pc.subtract(end, start).to_numpy() // rules.finer_step))


def define_history(session: Session, survey: Survey, periods: Ints, *, merges: bool) -> str:
    """A view with a row for each series and period: `series`, `period`, `value`, `state`, any `stock` and slices.

    Without `merges`, rows that repeat a series and date may stay apart.
    """
    reading, rules = survey.reading, survey.rules
    sides = reading.outcomes
    columns = {name for relation in sides.values() for name in relation.types}
    shape = {
        "rules": rules,
        "has_stock": "stock" in columns,
        "has_flag": "in_stock" in columns,
        "slices": list(dict.fromkeys(name for relation in sides.values() for name in relation.slices)),
    }

    def step(name: str, relation: str, **parts: object) -> str:
        return session.define(f"history/{name}", stored=False, relation=relation, **shape, **parts)

    given = []
    for side, relation in sides.items():
        dates = survey.outcome_dates[side]
        wanted = session.register(dates.filter(np.isin(dates["period"], periods)))
        given.append(step("given", relation.name, dates=wanted, codes=survey.series_codes, is_sale=side == "actuals"))
    rows = session.define("union", relations=given)
    adds_up = bool(rules.transactions or rules.finer_step or reading.stock)
    if rules.transactions:
        rows = step("lines_by_date", rows)
    elif merges or adds_up:
        rows = step("merged_by_date", rows, keeps_date=adds_up, may_repeat=reading.actuals_are_embedded)
    else:
        rows = step("single_by_date", rows)
    if adds_up:
        full = pa.table({"period": periods, "rows": _rows_in_full_periods(rules, periods)})
        rows = step("by_period", rows, periods=session.register(full))
    return step("coded", step("resolved", rows), bits={state.name: Sql(state.value) for state in State})


def write_history(
    session: Session, survey: Survey, periods: Ints, ids: pa.ChunkedArray, folder: Path, *, merges: bool = False
) -> HistoryFiles:
    """Merging repeated rows doubles the cost, so unless some are certain, it starts over on meeting one."""
    merges = merges or survey.outcome_dates["actuals"]["filled"].to_numpy().max(initial=0) > len(ids)
    timeline, last, repeats = survey.timeline, -1, False
    rows_by_series, sales = np.zeros(len(ids), np.int64), np.zeros(timeline.reasons.size)
    with as_input_errors(survey.reading.actuals.label), ExitStack() as stack:
        history = define_history(session, survey, periods, merges=merges)
        reader = session.stream("history/in_order", _HISTORY_BATCH_ROWS, relation=history)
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
        return write_history(session, survey, periods, ids, folder, merges=True)
    np.save(folder / "offsets.npy", np.concatenate([[0], np.cumsum(rows_by_series)]))
    texts = {name: [text or "" for text in coded] for name, coded in labels.items()}
    return HistoryFiles(
        folder=folder,
        timeline=timeline,
        absent_is_zero=survey.rules.missing == "zero",
        types=types,
        labels=texts,
        sales=sales,
    )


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
