"""Turns horizons into dates, and keeps a hub's own horizons."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..calendar.periods import Calendar
from ..calendar.steps import DAY
from ..errors import InputError
from ..session import Session, as_input_errors
from ..shapes import MAX_PERIODS
from ..specs import Inputs
from .forecasts import SentForecasts
from .relations import Relation
from .shifting import calendar_of, moved, wall_clock


def with_dates(session: Session, inputs: Inputs, sent: SentForecasts, actuals: Relation) -> Relation:
    relation = sent.relation
    if inputs.forecasts.origin == "seen" and {"origin", "horizon"} & {*relation.types}:
        raise InputError(
            f'origin = "seen" is for a table with dates and no origins, but {relation.label} has origins or '
            "horizons. Remove that setting."
        )
    with as_input_errors(relation.label):
        if "stated_horizon" in relation.types and "origin" in relation.types:
            relation = _with_stated_horizons(session, inputs, relation)
        if "horizon" not in relation.types or "origin" not in relation.types:
            return relation
        pairs = session.table("reading/horizons", relation=relation.name)
        calendar = _counted_in(session, inputs, sent, actuals, pairs["origin"])
        horizons = pairs["horizon"].to_numpy()
        if not (np.abs(horizons) < MAX_PERIODS).all() or (horizons % 1).any():
            raise InputError(f"{relation.label}: a horizon must be a whole number of periods, under {MAX_PERIODS:,}.")
        dates = moved(calendar, pairs["origin"], horizons.astype(np.int64), inputs.evaluation.zone_or_utc)
        lookup = session.register(pairs.append_column("date", dates))
        name = session.define("reading/dated", relation=relation.name, columns=relation.types, dates=lookup)
    return replace(relation, name=name, types=session.types(name), dated=True)


def _counted_in(
    session: Session, inputs: Inputs, sent: SentForecasts, actuals: Relation, origins: pa.ChunkedArray
) -> Calendar:
    """The actuals' calendar, unless the settings give another period."""
    evaluation, label = inputs.evaluation, sent.relation.label
    zone, period, theirs = evaluation.zone_or_utc, evaluation.period, None
    if not len(origins):
        return Calendar("integer" if pa.types.is_integer(origins.type) else "day")
    if actuals.dated and not inputs.actuals.transactions:
        dates = session.table("distinct", relation=actuals.name, column="date")["value"]
        theirs = calendar_of(dates, actuals.grain, zone, None if actuals.grain else evaluation.period_label)
    is_fine = theirs is None or (theirs.has_dates and theirs.seconds <= DAY)
    if not period and is_fine and evaluation.period_label:
        period = "week"
    # A hub states the unit of its horizons apart from its files, and often has daily actuals for weekly targets.
    if not period and (theirs is None or (is_fine and "hubverse" in sent.layouts)):
        raise InputError(
            f'{label} gives horizons and no dates. Say what they count: period = "week" or another in [evaluation] '
            "(or pass --period). In a hub, that is the target's `time_unit`."
        )
    if ((period or (theirs and theirs.grain)) == "integer") != pa.types.is_integer(origins.type):
        raise InputError(f"{label}: the origin and the actuals' periods must both be dates, or both integers.")
    if theirs and period in (None, theirs.grain):
        return theirs
    own = calendar_of(origins, period, zone, evaluation.period_label)
    if own is None or (own.counts_days and not own.dates_periods(wall_clock(origins, zone))):
        raise InputError(f"{label}: the origins do not show on which days the periods begin. Add a `date` column.")
    return replace(own, anchor=1) if own.grain == "month" else own


def _with_stated_horizons(session: Session, inputs: Inputs, relation: Relation) -> Relation:
    """Where a hub's horizon 1 is not the period after its origin, the origin moves to the period before it."""
    zone = inputs.evaluation.zone_or_utc
    rows = session.table("reading/stated_horizons", relation=relation.name)
    calendar = calendar_of(pc.unique(rows["date"]), inputs.evaluation.period, zone, "end")
    if calendar is None or not len(rows) or calendar.has_times or rows["origin"].type != rows["date"].type:
        return relation
    stated = moved(calendar, rows["date"], -rows["horizon"].to_numpy(), zone).cast(rows["origin"].type)
    counted = moved(calendar, rows["origin"], np.zeros(len(rows), np.int64), zone).cast(stated.type)
    moves = pa.table({"given": rows["origin"], "stated": stated}).group_by(["given", "stated"]).aggregate([])
    is_one_to_one = len(moves) == len(pc.unique(moves["given"])) == len(pc.unique(moves["stated"]))
    if not is_one_to_one or stated.equals(counted):
        return relation
    name = session.define("reading/moved_origins", relation=relation.name, moves=session.register(moves))
    return replace(relation, name=name)
