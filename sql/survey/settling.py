"""Settles the rules of scoring, from the settings and from what the inputs hold."""

import numpy as np
import pyarrow as pa

from ..calendar.dating import Dating
from ..errors import InputError
from ..reading.inputs import Reading
from ..rules import Rules
from ..session import Session
from ..shapes import RowShape
from ..specs import Inputs
from .levels import shared_levels


def _points_beside_other_forms(groups: pa.Table) -> bool:
    bits = int(np.bitwise_or.reduce(groups["shapes"].to_numpy()))
    shapes = {shape for shape in RowShape if bits >> shape & 1} - {RowShape.EMPTY}
    return shapes > {RowShape.POINT}


def settle_rules(session: Session, reading: Reading, inputs: Inputs, dating: Dating, groups: pa.Table) -> Rules:
    calendar, steps = dating.calendar, dating.finer_steps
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
        timezone=dating.zone,
        points_as_means=_points_beside_other_forms(groups),
        season=evaluation.season,
        value_added=evaluation.value_added,
        horizons=evaluation.horizons,
        only=evaluation.only,
    )
