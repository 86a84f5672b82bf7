"""Numbers every series, and says what differs when the two sides' ids do not meet."""

from .errors import InputError, described, listed
from .layouts.base import Note
from .readers import Reading
from .session import Session, blame

_FEW = 0.1


def number_series(session: Session, reading: Reading) -> tuple[str, list[Note]]:
    """A table of series_id, code, weight, attributes and their digest, and notes on ids that lack a partner."""
    forecasts, actuals, series = reading.forecasts, reading.actuals, reading.series
    ids = {}
    for side, relation in (("forecasts", forecasts), ("actuals", actuals)):
        with blame(relation.label):
            ids[side] = session.define("survey/ids", stored=True, relation=relation.name)
    attributes = []
    if series:
        attributes = [name for name in series.types if name not in ("series_id", "unmade")]
        with blame(series.label):
            bad = session.rows("survey/bad_series", relation=series.name, attributes=attributes)
        if bad:
            raise InputError(
                f"{series.label} must give each series once, with a weight of at least 0, but not so for:"
                f"{described(bad)}Correct those rows."
            )
    codes = session.define(
        "survey/series_codes", stored=True, **ids, series=series and series.name, attributes=attributes
    )
    (found,) = session.rows("survey/id_overlap", codes=codes)
    notes: list[Note] = []
    if found["forecast"] and found["sold"] and (unmatched := found["forecast"] - found["matched"]):
        _refuse_if_mismatched(session, reading, codes, found["matched"], found["forecast"], found["sold"])
        notes.append({"kind": "series_without_actuals", "n": unmatched})
    if series and found["forecast"] and not found["described"]:
        raise InputError(
            f"The ids differ: no series of {series.label} occurs in {forecasts.label}. Name its id columns with "
            "`columns` in [series]."
        )
    return codes, notes


def _refuse_if_mismatched(
    session: Session, reading: Reading, codes: str, matched: int, forecast: int, sold: int
) -> None:
    (strays,) = session.rows("survey/stray_ids", codes=codes)
    intro = (
        f"The ids differ: {matched:,} of the {forecast:,} series in {reading.forecasts.label} "
        f"occur in {reading.actuals.label}."
    )
    if strays["lookalikes"] > max((forecast - matched) / 2, forecast / 100):
        raise InputError(
            f"{intro} Ids are text, so {strays['lookalike']!r} is not {strays['partner']!r}. "
            "Write them the same way on both sides, with the same zeros and letter case."
        )
    if matched < _FEW * min(forecast, sold):
        raise InputError(
            f"{intro} The forecasts have {listed(strays['only_forecast'])}, and the actuals "
            f"{listed(strays['only_sold'])}. Name the same id columns, in the same order, with `columns`."
        )
