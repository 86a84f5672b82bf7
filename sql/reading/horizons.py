"""Gives forecasts the origins and dates that their tables only imply."""

from dataclasses import replace

from ..calendar.periods import DAY, grain_of, stamps_of, zone_of_labels
from ..errors import InputError
from ..session import Session, as_input_errors
from ..specs import Inputs
from .relations import Relation


def with_dates(session: Session, inputs: Inputs, sent: Relation, actuals: Relation) -> Relation:
    if inputs.forecasts.origin == "seen":
        if {"origin", "horizon"} & {*sent.types}:
            raise InputError(
                f'origin = "seen" is for a table with dates and no origins, but {sent.label} has origins or horizons. '
                "Remove that setting."
            )
        return sent
    step, anchor = _step(session, inputs, sent, actuals) if "horizon" in sent.types else (None, None)
    origin = None if "origin" in sent.types else inputs.forecasts.origin
    if step and (step == "integer") != (isinstance(origin, int) or sent.types.get("origin") == "BIGINT"):
        raise InputError(f"{sent.label}: the origin and the actuals' periods must both be dates, or both integers.")
    with as_input_errors(sent.label):
        name = session.define(
            "reading/dated", relation=sent.name, columns=sent.types, origin=origin, step=step, anchor=anchor
        )
        types = session.types(name)
    return replace(sent, name=name, types=types, dated="date" in types)


def _step(session: Session, inputs: Inputs, sent: Relation, actuals: Relation) -> tuple[str, int | None]:
    """The period that horizons count in, and for weeks the weekday that dates the actuals."""
    evaluation = inputs.evaluation
    grain, anchor = None, None
    if actuals.dated and not inputs.actuals.transactions:
        dates = session.table("distinct", relation=actuals.name, column="date")["value"]
        stamps = stamps_of(dates, zone_of_labels(dates, evaluation.timezone or "UTC"))
        grain = "integer" if str(dates.type) == "int64" else actuals.grain or grain_of(stamps)
        anchor = int(stamps[0] // DAY % 7) if grain == "week" else None
    if step := evaluation.period or ("week" if evaluation.period_label and grain != "month" else grain):
        return step, anchor
    raise InputError(f'{sent.label} gives horizons and no dates. Set `period` in [evaluation], such as "week".')
