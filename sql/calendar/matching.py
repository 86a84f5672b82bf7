"""Checks that rows of actuals or stock are the forecasts' periods, or add up to them."""

from ..errors import InputError
from .dates import Dates
from .fitting import QUARTER_HOUR, calendar_shown
from .periods import Calendar
from .spec import TimeSpec
from .stamps import day_of_month, months_of, plain_step, step_of
from .steps import DAY, HOUR, MINUTE, Step, step_lasting, step_named

_SHORTEST_BUCKET = 5 * MINUTE
"""Rows that are closer in time look like sales lines, unless the forecasts are as fine."""
_DATES_THAT_SHOW_A_STEP = 3
_DATES_BEYOND_CHANCE = 6
"""Fewer sales of a slow mover may be evenly spaced by accident."""
_CLEARLY_LONGER = 1.5
"""Fiscal periods and months differ by less, and a multiple of a step by more."""


def finer_step(calendar: Calendar, side: Dates, rules: TimeSpec, forecasts: Dates, lines: bool) -> int | None:
    """The seconds that one row covers where actuals or stock are finer than the forecasts, else None."""
    stamps = side.stamps
    if not calendar.has_dates or not stamps.size:
        return None
    if not (lines or rules.period) and "actual" in side.relation.types:
        _ask_if_coarser(calendar, side)
    own = _step_of_lines(calendar, side, rules) if lines else _step_of_rows(calendar, side)
    if own is None or own.seconds >= calendar.seconds:
        _require_same_periods(calendar, side, own, rules, forecasts)
        return None
    if not _adds_up(calendar, side, own):
        raise _periods_differ(calendar, side, own, forecasts)
    if calendar.counts_days and not rules.period_label:
        raise InputError(
            f"The forecasts are per {calendar.grain}, dated on {forecasts.weekdays}, and {side.relation.label} is "
            'finer. To add it up, say which day dates a period: period_label = "start" or "end" in [evaluation]. '
            f"If each forecast is for one {own.name if own.seconds > DAY else 'day'}, set `period` to that."
        )
    return own.seconds


def _ask_if_coarser(calendar: Calendar, side: Dates) -> None:
    """Sales by quarter or fortnight would otherwise be taken for their first month or week, with zeros between."""
    shown = calendar_shown(side.stamps)
    if shown is None or side.relation.grain or shown.seconds < _CLEARLY_LONGER * calendar.seconds:
        return
    is_plain = shown.step is not None and shown.step == plain_step(side.stamps)
    if not is_plain and (side.stamps.size >= _DATES_BEYOND_CHANCE or shown.grain in ("quarter", "year")):
        raise InputError(
            f"The periods differ: {side.relation.label} has a row per {shown.grain}, but the forecasts are per "
            f"{calendar.grain}. Give both the same period. If the rows between are only absent, set "
            f'period = "{calendar.grain}" in [evaluation].'
        )


def _step_of_rows(calendar: Calendar, side: Dates) -> Step | None:
    """None where each row is for one of the calendar's periods, whatever the gaps between them."""
    stamps = side.stamps
    if side.relation.grain:
        return step_named(side.relation.grain)
    own, plain = step_of(stamps), plain_step(stamps)
    if own is None or plain is None:
        return None
    if plain.seconds < min(_SHORTEST_BUCKET, calendar.seconds):
        remedy = "Date each row by its period alone."
        if "actual" in side.relation.types:
            remedy = "If its rows are sales lines, set transactions = true in [actuals] (or pass --transactions)."
        raise InputError(f"{side.relation.label} has several times within an hour. {remedy}")
    if calendar.counts_days and plain.unit != "minute" and calendar.dates_periods(stamps):
        return None
    if own.seconds > calendar.seconds > plain.seconds:
        return own
    # Rows that skip days evenly by chance are still daily.
    return own if own == calendar.step or (own.unit == "month" and own.seconds < calendar.seconds) else plain


def _step_of_lines(calendar: Calendar, side: Dates, rules: TimeSpec) -> Step | None:
    """Lines occur only where something sold, so their gaps show nothing."""
    stamps, own = side.stamps, step_named(side.relation.grain or "") or plain_step(side.stamps)
    if calendar.seconds < DAY and (stamps % DAY).any():
        if calendar.seconds % QUARTER_HOUR and not rules.period:
            raise InputError(f'To add up sales lines so finely, set period = "{calendar.grain}" in [evaluation].')
        return None
    if own and own.unit == "minute":
        return step_lasting(HOUR)
    if own == calendar.step and calendar.dates_periods(stamps) and stamps.size >= _DATES_THAT_SHOW_A_STEP:
        return None
    return step_lasting(DAY)


def _adds_up(calendar: Calendar, side: Dates, own: Step) -> bool:
    """Whether no row straddles two periods."""
    if own.unit == "minute" or own.seconds == DAY:
        return min(calendar.seconds, DAY) % own.seconds == 0 or calendar.seconds % own.seconds == 0
    if own.unit == "month":
        return calendar.step is not None and own.divides(calendar.step)
    periods = calendar.index(side.stamps)
    dated = calendar.start(periods) if side.relation.grain else calendar.stamp(periods)
    lengths = calendar.start(periods + 1) - calendar.start(periods)
    return calendar.counts_days and not ((side.stamps // DAY * DAY - dated) % own.seconds + lengths % own.seconds).any()


def _require_same_periods(calendar: Calendar, side: Dates, own: Step | None, rules: TimeSpec, forecasts: Dates) -> None:
    stamps, spelled = side.stamps, side.relation.grain
    if own and own.seconds > calendar.seconds and (stamps.size >= _DATES_THAT_SHOW_A_STEP or spelled):
        raise _periods_differ(calendar, side, own, forecasts)
    if calendar.seconds <= DAY or calendar.dates_periods(stamps):
        return
    periods, days = calendar.index(stamps), stamps // DAY * DAY
    # Against a period that is spelled out from end to end, either end will do.
    if side.relation.spans and (days == calendar.start(periods)).all():
        return
    if forecasts.relation.spans and (days + DAY == calendar.start(periods + 1)).all():
        return
    if calendar.counts_days:
        raise InputError(
            f"The anchor day differs: {forecasts.relation.label} dates its periods on {forecasts.weekdays} "
            f"({forecasts.examples}), but {side.relation.label} on {side.weekdays} ({side.examples}). "
            "Date both by the same day."
        )
    is_settled = spelled or forecasts.relation.grain or rules.period_label or day_of_month(forecasts.stamps) is None
    months = months_of(stamps)
    at_an_end = (months == months_of(calendar.start(periods))) | (months + 1 == months_of(calendar.start(periods + 1)))
    if not (is_settled and at_an_end.all()):
        raise InputError(
            f"The anchor day differs: {forecasts.relation.label} has dates such as {forecasts.examples}, but "
            f"{side.relation.label} has {side.examples}. A model that was run with the wrong frequency gives such "
            "dates, a period too early. Date both by the same day. If each forecast is for the period that its date "
            f'is in, set period_label = "{"start" if calendar.anchor else "end"}" in [evaluation].'
        )


def _periods_differ(calendar: Calendar, side: Dates, own: Step, forecasts: Dates) -> InputError:
    return InputError(
        f"The periods differ: {side.relation.label} has a row per {own.name}, on {side.weekdays}, but the forecasts "
        f"are per {calendar.grain}, on {forecasts.weekdays}. Give both the same period and anchor day, or give "
        "finer actuals."
    )
