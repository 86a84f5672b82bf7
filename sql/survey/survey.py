"""One pass over the inputs: their periods, models and levels, and a fingerprint for each target date."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.findings import Note, NoteKind
from ...metrics.kernels.compiled import Ints
from ..calendar.dating import date_inputs
from ..calendar.periods import Calendar
from ..calendar.slots import Slots, find_slots
from ..calendar.timeline import Timeline, build_timeline
from ..errors import InputError, NothingToScore, described
from ..reading.inputs import Reading
from ..reading.relations import Relation
from ..rules import Rules
from ..session import Session, as_input_errors
from ..shapes import MAX_ENTRIES
from ..specs import Evaluation, Inputs
from .levels import shared_levels
from .parts import Part, fingerprint_parts
from .series_ids import number_series


@dataclass(frozen=True, kw_only=True)
class Survey:
    reading: Reading
    evaluation: Evaluation
    rules: Rules
    models: list[str]
    slots: Slots
    parts: list[Part]
    timeline: Timeline
    notes: list[Note]
    groups: pa.Table
    """Each model, origin and date as the source has them, with its `slot` and row count `n`."""
    outcome_dates: dict[str, pa.Table]
    """For the actuals and the stock: each `date` as the source has it, with its `filled` rows and `period`."""
    series_codes: str
    last_over: int
    """The newest period that has ended."""

    @property
    def stalled_feeds(self) -> list[Note]:
        """Either side that lags the other by over a week, which matters to a report that reaches its last `period`."""
        slots, calendar, newest = self.slots, self.rules.calendar, self.timeline.newest
        seen = calendar.origins(slots.origin[slots.has_origin])[1].max(initial=newest)
        lags = {
            NoteKind.FORECASTS_STOPPED: (int(slots.period[-1]), newest),
            NoteKind.ACTUALS_STOPPED: (newest, int(seen)),
        }
        return [
            Note(kind=kind, what=calendar.name(last), n=other - last, period=last)
            for kind, (last, other) in lags.items()
            if other - last > calendar.week
        ]

    def why_nothing_is_due(self) -> str:
        name, timeline, reading = self.rules.calendar.name, self.timeline, self.reading
        if not timeline.reasons.size:
            return f"{reading.actuals.label} holds no actuals. Check the source, and any `where`."
        first, last = self.slots.period[[0, -1]].tolist()
        return (
            f"The dates differ: no finished period has both. {reading.forecasts.label} has forecasts from "
            f"{name(first)} to {name(last)}, and {reading.actuals.label} has actuals from {name(timeline.first)} "
            f"to {name(timeline.newest)}."
        )


def content_columns(forecasts: Relation) -> list[str]:
    return [name for name in forecasts.types if name not in ("model", "series_id", "origin", "date", "entries")]


def take_survey(session: Session, reading: Reading, inputs: Inputs) -> Survey:
    codes, notes = number_series(session, reading)
    groups = _forecast_groups(session, reading, codes)
    sides = reading.outcomes
    by_date = {side: _outcome_dates(session, relation) for side, relation in sides.items()}

    dating = date_inputs(reading, inputs, groups, by_date)
    calendar = dating.calendar
    rules = _rules(session, reading, inputs, calendar, dating.finer_steps, dating.zone)

    stamps = {side: found.stamp_of_each for side, found in dating.outcomes.items()}
    together = pa.concat_tables([table.drop_columns("date") for table in by_date.values()])
    timeline = build_timeline(
        calendar,
        np.concatenate(list(stamps.values())),
        *(together[name].to_numpy() for name in ("filled", "digest", "negatives")),
        finer=rules.finer_step is not None,
        absent_is_zero=rules.missing == "zero",
    )
    last_over = calendar.last_over_by(dating.now) if calendar.has_dates else timeline.newest
    slots, slot_of_group = find_slots(calendar, dating.dates, dating.origins, timeline, last_over)
    if reading.stock and "stock" in reading.stock.types and not dating.lists_stock_outs:
        _require_stock(reading.stock, calendar, calendar.index(stamps["stock"]), slots)
    meaning = reading.meaning + inputs.evaluation.catalog.signature
    return Survey(
        reading=reading,
        evaluation=inputs.evaluation,
        rules=rules,
        models=sorted(pc.unique(groups["model"]).to_pylist()),
        slots=slots,
        parts=fingerprint_parts(rules, meaning, slots, slot_of_group, groups, timeline),
        timeline=timeline,
        notes=[*reading.notes, *notes, *dating.notes],
        groups=groups.append_column("slot", pa.array(slot_of_group)),
        outcome_dates={
            side: by_date[side].select(["date", "filled"]).append_column("period", [calendar.index(stamps[side])])
            for side in sides
        },
        series_codes=codes,
        last_over=last_over,
    )


def _require_stock(stock: Relation, calendar: Calendar, stocked: Ints, slots: Slots) -> None:
    scored = slots.period[slots.reason == 0]
    if scored.size and stocked.size and not np.isin(scored, stocked).any():
        first, last, start, end = (calendar.name(int(f(each))) for each in (stocked, scored) for f in (np.min, np.max))
        raise InputError(
            f"The dates differ: {stock.label} runs from {first} to {last}, and has none of the target dates, "
            f"which run from {start} to {end}. Give the stock of those dates, or leave it out."
        )


def _refuse_unkeyed(session: Session, relation: Relation, keys: list[str], given: str) -> None:
    if rows := session.rows("survey/unkeyed", relation=relation.name, keys=keys, given=given):
        lacking = " or ".join(f"`{key}`" for key in keys if any(row[key] is None for row in rows))
        raise InputError(
            f"{relation.label} has rows with no {lacking}:{described(rows)}Fill them in, or remove them, as for a "
            "row of totals."
        )


def _forecast_groups(session: Session, reading: Reading, codes: str) -> pa.Table:
    forecasts = reading.forecasts
    with as_input_errors(forecasts.label):
        groups = session.table(
            "survey/forecast_groups",
            relation=forecasts.name,
            content=content_columns(forecasts),
            codes=codes if reading.series else None,
        )
    keyed = groups.filter(pc.and_(pc.is_valid(groups["model"]), pc.is_valid(groups["date"])))
    if len(keyed) < len(groups) or pc.sum(groups["unnamed"]).as_py():
        _refuse_unkeyed(session, forecasts, ["model", "series_id", "date"], "shape")
    keyed = keyed.filter(pc.greater(keyed["n"], 0))
    if not len(keyed):
        raise NothingToScore(f"{forecasts.label} holds no forecasts. Check the source, and any `where`.")
    if not pc.max(keyed["longest"]).as_py() <= MAX_ENTRIES:
        worst = keyed.sort_by([("longest", "descending")]).to_pylist()[0]
        raise InputError(
            f"{forecasts.label}: a forecast of model {worst['model']!r} has {worst['longest']:,.0f} entries, and the "
            f"limit is {MAX_ENTRIES:,}. Cut off its tail, or send fewer draws or quantiles."
        )
    return keyed


def _outcome_dates(session: Session, relation: Relation) -> pa.Table:
    with as_input_errors(relation.label):
        table = session.table("survey/outcome_dates", relation=relation.name, columns=relation.types)
    if table["date"].null_count or pc.sum(table["unnamed"]).as_py():
        given = next(name for name in ("actual", "stock", "in_stock") if name in relation.types)
        _refuse_unkeyed(session, relation, ["series_id", "date"], given)
    return table.filter(pc.is_valid(table["date"]))


def _rules(
    session: Session, reading: Reading, inputs: Inputs, calendar: Calendar, steps: dict[str, int | None], zone: str
) -> Rules:
    evaluation, actuals = inputs.evaluation, inputs.actuals
    sides = {"actuals": reading.actuals.types, "stock": reading.stock.types if reading.stock else {}}
    for side, columns in sides.items():
        lines = side == "actuals" and actuals.transactions
        if "stock" in columns and steps[side] and not lines and actuals.stock_at != "close":
            raise InputError(
                f"The stock is finer than the forecasts, and what each part of a {calendar.grain} could sell does "
                'not add up. Give closing stock, with stock_at = "close" in [actuals].'
            )
    given = [name for columns in sides.values() for name in columns]
    attributes = [name.removeprefix("slice:") for name in reading.series.slices] if reading.series else []
    weighted = reading.series and inputs.series and "weight" in reading.series.types
    return Rules(
        calendar=calendar,
        segments=evaluation.segments,
        levels=shared_levels(session, reading),
        samples=evaluation.samples,
        service_level=evaluation.service_level,
        baseline=evaluation.baseline,
        missing=actuals.absent_rows,
        transactions=actuals.transactions,
        finer_step=steps["actuals"],
        stock_step=steps["stock"] if "stock" in sides["stock"] else None if actuals.transactions else steps["actuals"],
        stock="stock" if "stock" in given else "in_stock" if "in_stock" in given else None,
        stock_at=actuals.stock_at,
        slices=list(dict.fromkeys([*evaluation.slices, *attributes])),
        weight=(inputs.series.weight or "weight") if weighted and inputs.series else None,
        timezone=zone,
    )
