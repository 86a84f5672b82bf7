"""Numbers every series, and says what differs when the two sides' ids do not meet."""

from ...metrics.findings import Note, NoteKind
from ..errors import InputError, described, listed
from ..reading.inputs import Reading
from ..reading.relations import Relation
from ..session import Row, Session, as_input_errors

_FEW = 0.1
"""Where less than this share of the smaller side is matched, the ids follow another scheme."""
_STRAY_LOOKALIKES = 0.01
"""Up to this share of the series may look like others by chance, as codes that differ by letter case do."""


def number_series(session: Session, reading: Reading) -> tuple[str, list[Note]]:
    """A table of series_id, code, weight, attributes and their digest, and notes on ids that lack a partner."""
    forecasts, actuals, series = reading.forecasts, reading.actuals, reading.series
    ids = {}
    for side, relation in (("forecasts", forecasts), ("actuals", actuals)):
        with as_input_errors(relation.label):
            ids[side] = session.define("survey/ids", stored=True, relation=relation.name)
    attributes = []
    if series:
        attributes = [name for name in series.types if name not in ("series_id", "unmade")]
        with as_input_errors(series.label):
            bad = session.rows("survey/bad_series", relation=series.name, attributes=attributes)
        if bad:
            raise InputError(
                f"{series.label} must give each series once, with a weight of at least 0, but not so for:"
                f"{described(bad)}Correct those rows."
            )
    codes = session.define(
        "survey/series_codes", stored=True, **ids, series=series and series.name, attributes=attributes
    )
    for twins in session.rows("survey/decimal_twins", codes=codes):
        raise InputError(
            f"The ids {twins['one']!r} and {twins['other']!r} both occur, so one series may be split in two, as "
            f"happens where files of {forecasts.label} or {actuals.label} hold ids of two types. Write them alike."
        )
    found = _overlap(session, codes, forecasts, actuals)
    unmatched = found["forecast"] - found["matched"] if found["sold"] else 0
    if series and found["forecast"] and not found["described"]:
        raise InputError(
            f"The ids differ: no series of {series.label} occurs in {forecasts.label}. Name its id columns with "
            "`columns` in [series]."
        )
    if reading.stock:
        with as_input_errors(reading.stock.label):
            ids["actuals"] = session.define("survey/ids", stored=True, relation=reading.stock.name)
        stocked = session.define("survey/series_codes", stored=True, **ids, series=None, attributes=[])
        _overlap(session, stocked, forecasts, reading.stock)
    return codes, [Note(kind=NoteKind.SERIES_WITHOUT_ACTUALS, n=unmatched)] if unmatched else []


def _overlap(session: Session, codes: str, forecasts: Relation, other: Relation) -> Row:
    """Counts of the series on each side. Stops where they look like different spellings or schemes."""
    (found,) = session.rows("survey/id_overlap", codes=codes)
    matched, forecast = found["matched"], found["forecast"]
    if matched == forecast or not found["sold"]:
        return found
    (strays,) = session.rows("survey/stray_ids", codes=codes)
    intro = f"The ids differ: {matched:,} of the {forecast:,} series in {forecasts.label} occur in {other.label}."
    if strays["lookalikes"] > max((forecast - matched) / 2, forecast * _STRAY_LOOKALIKES):
        raise InputError(
            f"{intro} Ids are text, so {strays['lookalike']!r} is not {strays['partner']!r}. "
            "Write them the same way on both sides, with the same zeros and letter case."
        )
    if matched < _FEW * min(forecast, found["sold"]):
        raise InputError(
            f"{intro} The first has {listed(strays['only_forecast'])}, and the second "
            f"{listed(strays['only_sold'])}. Name the same id columns, in the same order, with `columns`."
        )
    return found
