"""Works out the forecasts' period from the dates on both sides, and says what differs if they do not fit."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...metrics.findings import Note, NoteKind
from ...metrics.kernels.compiled import Ints
from ..errors import InputError
from ..reading.relations import Relation
from .periods import DAY, FINE_TO_COARSE, HOUR, WEEKDAYS, Calendar, day_of_month, grain_of, stamps_of
from .spec import Grain, TimeSpec

_SPREADSHEET_DAYS = range(36_526, 54_789)
"""The years 2000 to 2049."""


@dataclass(frozen=True)
class Dates:
    """The distinct values of one relation's `date` or `origin`."""

    relation: Relation
    values: pa.ChunkedArray
    zone: str

    @property
    def stamps(self) -> Ints:
        return np.unique(stamps_of(self.values.drop_null(), self.zone))

    @property
    def stamp_of_each(self) -> Ints:
        """One for each of the values, in their order."""
        return stamps_of(self.values, self.zone)

    @property
    def are_integers(self) -> bool:
        return bool(pa.types.is_integer(self.values.type))

    @property
    def zoned(self) -> bool:
        return getattr(self.values.type, "tz", None) is not None

    @property
    def weekdays(self) -> str:
        return ", ".join(WEEKDAYS[day] + "s" for day in np.unique(self.stamps // DAY % 7))


def _require_same_kind(dates: Dates, other: Dates, place: str) -> None:
    if other.stamps.size and other.are_integers != dates.are_integers:
        kinds = ["integers" if side.are_integers else "dates" for side in (dates, other)]
        raise InputError(
            f"The dates differ in kind: the periods of {dates.relation.label} are {kinds[0]}, but {place} are "
            f"{kinds[1]}. Give both as dates, or both as integers."
        )


def infer_calendar(dates: Dates, origins: Dates, outcomes: list[Dates], rules: TimeSpec, lines: bool) -> Calendar:
    """`outcomes` are the actuals, and then any stock."""
    actuals, sides = outcomes[0], [dates, *outcomes]
    if undated := [side for side in sides if not side.relation.dated]:
        for side in sides:
            if side.stamps.size > 1 or (lines and side.relation.dated):
                raise InputError(
                    f"{side.relation.label} has dates, but {undated[0].relation.label} has no `date` column. "
                    'Name it, as in columns = { date = "..." }, or keep one date with `where`.'
                )
        return Calendar("single")
    _require_same_kind(dates, origins, "its origins")
    for side in outcomes:
        _require_same_kind(dates, side, f"those of {side.relation.label}")
    if rules.period and dates.are_integers != (rules.period == "integer"):
        raise InputError(f"period = {rules.period!r} does not fit the `date` column of {dates.relation.label}.")
    if dates.are_integers:
        if not rules.period:
            _refuse_coded_dates(dates, np.concatenate([side.stamps for side in (dates, origins, actuals)]))
        return Calendar("integer")

    stamps = dates.stamps
    grain = rules.period or dates.relation.grain or _forecast_grain(dates, origins, actuals, rules, lines)
    anchor = {
        "week": int(stamps[0] // DAY % 7),
        "month": day_of_month(stamps),
        "hour": int(stamps[0] % HOUR // 900 * 900),
    }.get(grain, 0)
    calendar = Calendar(grain, 1 if anchor is None else anchor, rules.period_label or "start")
    if grain == "week" and "," in dates.weekdays:
        raise InputError(f"{dates.relation.label} dates its weeks on {dates.weekdays}. Use one anchor day.")
    if np.unique(calendar.index(stamps)).size < stamps.size:
        raise InputError(
            f"{dates.relation.label} has several dates within one {grain}. "
            "Periods are hours, days, weeks, months or integers, each with one date."
        )
    if not rules.period:
        _refuse_longer_periods(calendar, dates, actuals, lines)
    return calendar


def _refuse_longer_periods(calendar: Calendar, dates: Dates, actuals: Dates, lines: bool) -> None:
    """Forecasts for quarters or fortnights would otherwise be scored against their first month or week."""
    gaps = np.diff(calendar.index(dates.stamps))
    regular = gaps.size > 1 or (gaps.size == 1 and calendar.grain == "month" and gaps[0] % 3 == 0)
    if regular and (gaps == gaps[0]).all() and gaps[0] > 1:
        theirs = np.diff(np.unique(calendar.index(actuals.stamps)))
        if lines or (theirs % gaps[0]).any():
            raise InputError(
                f"The dates of {dates.relation.label} are all {gaps[0]} {calendar.grain}s apart, and the actuals are "
                f'finer. If each forecast is for one {calendar.grain}, set period = "{calendar.grain}" in '
                "[evaluation]. If it covers them all, add up the actuals to the same dates first."
            )


def spaced_dates(calendar: Calendar, dates: Dates, actuals: Dates, lines: bool) -> list[Note]:
    """A note where no two target dates are neighbours, so that each forecast might cover `n` periods."""
    longer = {"day": 7, "week": 4}.get(calendar.grain)
    if not longer or dates.relation.grain or not (lines or 1 in np.diff(np.unique(calendar.index(actuals.stamps)))):
        return []
    gap = int(np.diff(calendar.index(dates.stamps)).min(initial=longer))
    return [Note(kind=NoteKind.SPACED_DATES, what=calendar.grain, n=gap)] if gap > 1 else []


def _refuse_coded_dates(dates: Dates, periods: Ints) -> None:
    years, within = np.divmod(periods, 100)
    looks = {
        "a year with its month or week": ((years > 1900) & (years < 2200) & (within >= 1) & (within <= 53)).all()
        and np.ptp(years),
        "a spreadsheet's day numbers": np.isin(periods, _SPREADSHEET_DAYS).all(),
    }
    for kind, alike in looks.items():
        if alike:
            raise InputError(
                f"{dates.relation.label}: periods such as {periods[0]} look like {kind}. Write them as in "
                '2025-01-31, 2025-01 or 2025-W01. If they do count on by one, set period = "integer" in [evaluation].'
            )


def _forecast_grain(dates: Dates, origins: Dates, actuals: Dates, rules: TimeSpec, lines: bool) -> Grain:
    stamps = dates.stamps
    own, theirs = grain_of(stamps), None if lines else actuals.relation.grain or grain_of(actuals.stamps)
    if theirs == "hour" and (stamps % DAY).any():
        return "hour"
    if own == "month" and theirs == "week" and stamps.size < 3:
        return "week"
    if own:
        return own
    # One target date says nothing, so the actuals and the origins have to.
    if theirs in ("week", "month"):
        return theirs
    if rules.period_label:
        return "week"
    spacing = grain_of(np.concatenate([stamps, origins.stamps]))
    if spacing in ("week", "month") and (theirs or lines):
        raise InputError(
            f"{dates.relation.label} has one target date, whole {spacing}s after its origin, and the actuals are "
            f'finer. Say what is forecast: period = "day" or period = "{spacing}" in [evaluation].'
        )
    return spacing or "day"


def finer_step(calendar: Calendar, side: Dates, rules: TimeSpec, forecasts: Dates, lines: bool) -> int | None:
    """The seconds that one row covers where actuals or stock are finer than the forecasts, else None."""
    stamps, label = side.stamps, side.relation.label
    if not calendar.has_dates or not stamps.size:
        return None
    own = side.relation.grain or grain_of(stamps)
    on_anchor = bool((calendar.stamp(calendar.index(stamps)) // DAY == stamps // DAY).all())
    if lines and own != "hour" and not (own == calendar.grain and on_anchor and stamps.size > 2):
        own = "hour" if (stamps % DAY).any() and calendar.grain == "hour" else "day"
    if own == "hour" and not lines and np.unique(stamps // HOUR).size < stamps.size:
        remedy = "Date each row by its period alone."
        if "actual" in side.relation.types:
            remedy = "If its rows are sales lines, set transactions = true in [actuals] (or pass --transactions)."
        raise InputError(f"{label} has several times within an hour. {remedy}")
    if own == "month" and calendar.grain == "week" and on_anchor:
        own = "week"
    coarseness = FINE_TO_COARSE.index(own or calendar.grain) - FINE_TO_COARSE.index(calendar.grain)
    if (coarseness > 0 and (stamps.size > 2 or side.relation.grain)) or (own == "week" and calendar.grain == "month"):
        raise InputError(
            f"The periods differ: {label} has a row per {own}, on {side.weekdays}, but the forecasts are per "
            f"{calendar.grain}, on {forecasts.weekdays}. Give both the same period and anchor day, or give "
            "daily actuals."
        )
    if coarseness >= 0:
        if calendar.grain == "week" and not on_anchor:
            raise InputError(
                f"The anchor day differs: {forecasts.relation.label} dates its weeks on {forecasts.weekdays}, but "
                f"{label} on {side.weekdays}. Date both by the same day of the week."
            )
        return None
    if calendar.grain == "week" and not rules.period_label:
        raise InputError(
            f"The forecasts are weekly, dated on {forecasts.weekdays}, and {label} is finer. To add it up, say "
            'which day dates a week: period_label = "start" or "end" in [evaluation]. If each forecast is for '
            'one day, set period = "day".'
        )
    return HOUR if own == "hour" else DAY


def require_zone(sides: list[Dates]) -> None:
    """With no zone set, days are those of UTC, which is safe only for times that are all midnight there."""
    for side in sides:
        if side.zoned and (side.stamps % DAY).any():
            raise InputError(
                f"{side.relation.label} has timestamps with a zone. Say whose days count, as in "
                'timezone = "Europe/Paris" or "UTC" in [evaluation] (or pass --timezone).'
            )
