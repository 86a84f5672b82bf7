"""Works out the forecasts' period from the dates on both sides, and asks where they leave it open."""

import numpy as np

from ...metrics.findings import Note, NoteKind
from ...metrics.kernels.compiled import Ints
from ..errors import InputError
from .dates import Dates
from .fitting import FISCAL_DATES_NEEDED, calendar_over, grain_shown
from .periods import Calendar
from .spec import Label, TimeSpec
from .stamps import grain_of, plain_step, step_of
from .steps import DAY, FISCAL, WEEK, Step, step_named

_SPREADSHEET_DAYS = range(36_526, 54_789)
"""The years 2000 to 2049."""
_LIKELY_YEARS = range(1901, 2200)
_NEXT_LONGER = {"day": 7, "week": 4}
"""The periods in a week or a month, which a lone date might stand for."""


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

    both = dates.stamps if lines else np.union1d(dates.stamps, actuals.stamps)
    fiscal_together = grain_shown(both) == FISCAL and _meet(dates, actuals)
    grain = rules.period or dates.relation.grain
    grain = grain or (FISCAL if fiscal_together else _forecast_grain(dates, origins, actuals, rules, lines))
    stamps = both if grain == FISCAL and fiscal_together else dates.stamps
    if grain == FISCAL and np.unique(stamps // DAY).size < FISCAL_DATES_NEEDED:
        raise InputError(
            f"{dates.relation.label} has too few dates to show how long its fiscal periods are. "
            "Add up the actuals to the same dates."
        )
    calendar = calendar_over(stamps, grain, rules.period_label or _label_by_spans(dates, actuals, grain))
    if calendar.counts_days and not calendar.dates_periods(dates.stamps):
        raise InputError(
            f"{dates.relation.label} has dates that are not whole periods of {_a(grain)} apart, on {dates.weekdays}. "
            "Use one anchor day."
        )
    if np.unique(calendar.index(dates.stamps)).size < dates.stamps.size:
        raise InputError(f"{dates.relation.label} has several dates within {_a(grain)}. Give each period one date.")
    return calendar


def _a(grain: str) -> str:
    return grain if grain[0].isdigit() else f"one {grain}"


def _meet(dates: Dates, actuals: Dates) -> bool:
    """Dates that only alternate with those of the actuals are another anchor day, not half-periods."""
    ours, theirs = dates.stamps, actuals.stamps
    return not theirs.size or bool(ours[0] > theirs[-1] or np.isin(ours, theirs).any())


def _label_by_spans(dates: Dates, actuals: Dates, grain: str) -> Label | None:
    """Actuals that spell out both ends of each period show which of them dates a forecast."""
    step = step_named(grain)
    if not (step and step.unit == "day" and actuals.relation.spans and actuals.relation.grain == grain):
        return None
    return "end" if (dates.stamps[0] + DAY - actuals.stamps[0]) % step.seconds == 0 else "start"


def _forecast_grain(dates: Dates, origins: Dates, actuals: Dates, rules: TimeSpec, lines: bool) -> str:
    stamps = dates.stamps
    own, plain = step_of(stamps), plain_step(stamps)
    spelled, theirs = actuals.relation.grain, None
    if not lines:
        theirs = step_named(spelled) if spelled else step_of(actuals.stamps)
    if theirs and theirs.unit == "minute" and (stamps % DAY).any() and not (plain and plain.unit == "minute"):
        # A time of day says that the forecast is not for the whole day.
        plain = theirs
    # One gap says little, and the actuals show more.
    fits_theirs = own is None or (
        stamps.size == 2 and own == plain and step_of(np.union1d(stamps, actuals.stamps)) == theirs
    )
    if theirs and theirs.seconds > DAY and fits_theirs:
        return theirs.name
    if own and plain:
        if lines or (theirs and (theirs.seconds < own.seconds or theirs.seconds == own.seconds == WEEK)):
            _ask_if_longer(dates, own, plain)
        return own.name
    if plain:
        return plain.name
    if rules.period_label:
        return "week"
    spacing = grain_of(np.concatenate([stamps, origins.stamps]))
    if spacing in ("week", "month") and (theirs or lines):
        raise InputError(
            f"{dates.relation.label} has one target date, whole {spacing}s after its origin, and the actuals are "
            f'finer. Say what is forecast: period = "day" or period = "{spacing}" in [evaluation].'
        )
    return spacing or "day"


def _ask_if_longer(dates: Dates, own: Step, plain: Step) -> None:
    """Forecasts for quarters or fortnights would otherwise be scored against their first month or week."""
    if own != plain:
        apart, longer = _a(own.name), own.name
    elif own.seconds == WEEK and grain_shown(dates.stamps) == FISCAL:
        apart, longer = "several weeks", "fiscal"
    else:
        return
    raise InputError(
        f"The dates of {dates.relation.label} are {apart} apart, and the actuals are finer. If each forecast "
        f'covers the whole gap, set period = "{longer}" in [evaluation] (or pass --period). If it is for '
        f'{_a(plain.name)}, set period = "{plain.name}".'
    )


def spaced_dates(calendar: Calendar, dates: Dates, actuals: Dates, lines: bool) -> list[Note]:
    """A note where no two target dates are neighbours, so that each forecast might cover `n` periods."""
    longer = _NEXT_LONGER.get(calendar.grain)
    if not longer or dates.relation.grain or not (lines or 1 in np.diff(np.unique(calendar.index(actuals.stamps)))):
        return []
    gap = int(np.diff(calendar.index(dates.stamps)).min(initial=longer))
    return [Note(kind=NoteKind.SPACED_DATES, what=calendar.grain, n=gap)] if gap > 1 else []


def _refuse_coded_dates(dates: Dates, periods: Ints) -> None:
    years, within = np.divmod(periods, 100)
    if np.ptp(years) and np.isin(years, _LIKELY_YEARS).all() and np.isin(within, range(1, 54)).all():
        doubt = 'a year with its month or week. Set period = "month" or period = "week" in [evaluation].'
    elif np.isin(periods, _SPREADSHEET_DAYS).all():
        doubt = "a spreadsheet's day numbers. Write them as in 2025-01-31."
    else:
        return
    raise InputError(
        f"{dates.relation.label}: periods such as {periods[0]} look like {doubt} If they do count on by one, set "
        'period = "integer" in [evaluation].'
    )


def require_zone(sides: list[Dates]) -> None:
    """With no zone set, days are those of UTC, which is safe only for times that are all midnight there."""
    for side in sides:
        if side.zoned and (side.stamps % DAY).any():
            raise InputError(
                f"{side.relation.label} has timestamps with a zone. Say whose days count, as in "
                'timezone = "Europe/Paris" or "UTC" in [evaluation] (or pass --timezone).'
            )
