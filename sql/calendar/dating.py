"""Puts the forecasts, the actuals and the stock on one calendar."""

import datetime
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.findings import Note
from ..reading.inputs import Reading
from ..specs import Inputs
from .dates import Dates
from .inference import infer_calendar, require_zone, spaced_dates
from .matching import finer_step
from .periods import Calendar
from .stamps import stamps_of, zone_of_labels
from .steps import HOUR, step_named

_SHORTEST_DAY = 23 * HOUR


@dataclass(frozen=True, kw_only=True)
class Dating:
    calendar: Calendar
    zone: str
    dates: Dates
    origins: Dates
    outcomes: dict[str, Dates]
    """Those of the actuals, and of any stock."""
    finer_steps: dict[str, int | None]
    """For each of those, the seconds that a row covers where rows are finer than the forecasts."""
    lists_stock_outs: bool
    now: datetime.datetime
    notes: list[Note]


def date_inputs(reading: Reading, inputs: Inputs, groups: pa.Table, by_date: dict[str, pa.Table]) -> Dating:
    """`groups` holds each model, origin and date of the forecasts, and `by_date` each date of the outcomes."""
    sides = reading.outcomes
    evaluation, lines = inputs.evaluation, inputs.actuals.transactions
    if reading.forecasts.grain not in (None, "month"):
        evaluation = evaluation.model_copy(update={"period_label": "start"})
    elif reading.dated_by_end and not evaluation.period_label and len(pc.unique(groups["date"])) > 1:
        evaluation = evaluation.model_copy(update={"period_label": "end"})
    chosen_zone = _zone(reading, inputs, [groups["date"], *(table["date"] for table in by_date.values())])
    zone = chosen_zone or "UTC"
    dates = Dates(reading.forecasts, groups["date"], zone_of_labels(groups["date"], zone))
    origins = Dates(reading.forecasts, groups["origin"], zone)
    if dates.zoned and dates.zone != zone:
        origins = replace(origins, zone=zone_of_labels(origins.values, zone))
    outcomes = {side: Dates(sides[side], t["date"], zone_of_labels(t["date"], zone)) for side, t in by_date.items()}
    if not chosen_zone:
        require_zone([dates, origins, *outcomes.values()])
    calendar = infer_calendar(dates, origins, list(outcomes.values()), evaluation, lines)
    if calendar.has_times and zone != (own_zone := _own_zone(reading, inputs)):
        calendar = replace(calendar, zone=own_zone)
    # Like sales lines, a list of stock-outs has rows only where something happened, so its dates show no period.
    lists_outs = bool(reading.stock and pc.all(by_date["stock"]["only_outs"]).as_py())
    sparse = {"actuals": lines, "stock": lists_outs and calendar.grain == "day"}
    steps = {name: finer_step(calendar, side, evaluation, dates, sparse[name]) for name, side in outcomes.items()}
    return Dating(
        calendar=calendar,
        zone=zone,
        dates=dates,
        origins=origins,
        outcomes=outcomes,
        finer_steps=steps,
        lists_stock_outs=lists_outs,
        now=_now(chosen_zone),
        notes=[] if evaluation.period else spaced_dates(calendar, dates, outcomes["actuals"], lines),
    )


def _zone(reading: Reading, inputs: Inputs, dates: list[pa.ChunkedArray]) -> str | None:
    """The zone whose clock dates the periods, if anything says so."""
    if all(getattr(column.type, "tz", None) for column in dates):
        step = step_named(inputs.evaluation.period or "")
        gaps = np.diff(np.unique(stamps_of(pc.unique(dates[0]), "UTC")))
        if step.unit == "minute" if step else (gaps < _SHORTEST_DAY).any():
            # In UTC no hour occurs twice when the clocks go back.
            return "UTC"
    return _own_zone(reading, inputs)


def _own_zone(reading: Reading, inputs: Inputs) -> str | None:
    return inputs.evaluation.timezone or reading.forecasts.zone or reading.actuals.zone


def _now(zone: str | None) -> datetime.datetime:
    now = datetime.datetime.now(datetime.UTC)
    if zone is None:
        return now.astimezone()
    local: datetime.datetime = pc.local_timestamp(pa.scalar(now, pa.timestamp("us", zone))).as_py()
    return local
