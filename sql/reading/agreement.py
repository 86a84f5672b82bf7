"""Checks that the forecasts are about the sales that they are set against."""

from dataclasses import replace

from ...metrics.findings import Note, NoteKind
from ..errors import InputError, described
from ..session import Session, as_input_errors
from ..specs import Inputs
from .relations import Relation
from .shifting import calendar_of

_ROUNDING = 1e-4
"""Relative. Tools keep their actuals in single precision, or print them short."""
_M5_SUFFIX = "_(validation|evaluation)$"


def check_own_actuals(session: Session, inputs: Inputs, forecasts: Relation, actuals: Relation) -> list[Note]:
    """A few actuals may have been restated since. If most differ, the models were fitted to something else."""
    if "actual" not in forecasts.types or inputs.actuals.transactions or not (forecasts.dated and actuals.dated):
        return []
    zone = inputs.evaluation.zone_or_utc
    with as_input_errors(forecasts.label):
        ours, theirs = (
            calendar_of(session.table("distinct", relation=side.name, column="date")["value"], grain, zone)
            for side, grain in ((forecasts, inputs.evaluation.period or forecasts.grain), (actuals, actuals.grain))
        )
        if not theirs or (ours and ours.grain != theirs.grain) or (not ours and inputs.evaluation.period_label):
            return []
        if forecasts.has_integer_periods != actuals.has_integer_periods:
            return []
        sides = {"forecasts": forecasts.name, "actuals": actuals.name, "echoes": "echo" in forecasts.types}
        keys = [name for name in ("model", "origin") if name in forecasts.types]
        dates = session.define("reading/agreeing_dates", stored=True, keys=keys, **sides)
        (found,) = session.rows("reading/own_actuals", dates=dates, rounding=_ROUNDING, **sides)
    if 2 * found["differing"] > found["selling"]:
        raise InputError(
            f"{forecasts.label} has actuals of its own, and {found['differing']:,} of {found['selling']:,} differ from "
            f"those of {actuals.label}:{described(found['examples'])}The models may forecast another quantity or "
            "period. Leave out the actuals that are wrong: either the separate ones, or the forecasts' own with "
            "columns = { actual = [] } in [forecasts]."
        )
    return [Note(kind=NoteKind.RESTATED_ACTUAL, n=found["differing"])] if found["differing"] else []


def with_m5_ids(session: Session, forecasts: Relation, actuals: Relation) -> Relation:
    """M5's ids end in the stage of the contest, and in one sheet F1 is another day for each stage."""
    ours, theirs = (
        session.table("reading/id_suffixes", relation=side.name, pattern=_M5_SUFFIX)["suffix"].to_pylist()
        for side in (forecasts, actuals)
    )
    if {"_validation", "_evaluation"} <= {*ours}:
        raise InputError(
            f"{forecasts.label} has ids that end in _validation and in _evaluation, for which F1 is not the same day. "
            "Choose those that follow your `origin` in [forecasts], as in where = \"id LIKE '%_validation'\"."
        )
    if len(ours) != 1 or len(theirs) != 1 or ours == theirs or not ours[0]:
        return forecasts
    name = session.define("reading/with_suffix", relation=forecasts.name, pattern=_M5_SUFFIX, suffix=theirs[0])
    return replace(forecasts, name=name)
