"""Dates as people write them. The order of day and month is settled by the dates, or not at all."""

import datetime
import functools
import re
from contextlib import suppress

import pyarrow as pa

from ..calendar.spec import DateOrder
from ..errors import InputError, listed
from .spelled_periods import decoded, first_day

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(
    r"(?:t|,?\s+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]m)?\s*(?:(z|utc|gmt)|([-+])(\d\d):?(\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]?\s+")
_INTEGER = re.compile(r"(?:d_)?(-?\d{1,9})(?:\.0+)?")
_PACKED = {r"^x(?=\d{4}\.)": "", r"^(\d\d?)([a-z]{3})(\d{2}|\d{4})$": r"\1 \2 \3", r"^(\d{4})m(\d\d?)$": r"\1-\2"}
"""R's X2025.04.03 as a header, SAS's 02Apr2025, and statistics offices' 2025M01."""
_LAST_CENTURY_FROM = 69
"""For years of two digits, as in POSIX."""
_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def _date(year: str, month: str | int, day: str | int) -> datetime.date | None:
    with suppress(ValueError):
        if len(year) in (2, 4):
            century = 0 if len(year) == 4 else 2000 if int(year) < _LAST_CENTURY_FROM else 1900
            return datetime.date(century + int(year), int(month), int(day))
    return None


@functools.lru_cache(maxsize=1 << 16)
def _day(text: str, order: DateOrder) -> datetime.date | None:
    text = _WEEKDAY.sub("", first_day(text))
    for spelling, plain in _PACKED.items():
        text = re.sub(spelling, plain, text)
    if week := re.fullmatch(r"(\d{4})[- ]?w(\d\d?)", text):
        with suppress(ValueError):
            return datetime.date.fromisocalendar(int(week[1]), int(week[2]), 1)
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0+)?", text):
        return _date(*compact.groups())
    parts = re.split(r"[-/.,\s年月日]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text).rstrip(".日月"))
    named = [part for part in parts if part.isalpha() and part[:3] in _MONTHS]
    numbers = [part for part in parts if part.isdecimal()]
    if len(named) + len(numbers) != len(parts) or len(parts) not in (2, 3) or len(named) > 1:
        return None
    if named:
        # Jan-25 is how spreadsheets show a month. 25 Jan and Jan 25 are days with no year.
        if len(numbers) == 1 and len(numbers[0]) < 4 and not re.fullmatch(r"[a-z]+-\d\d", text):
            return None
        numbers.sort(key=lambda part: len(part) == 4)
        return _date(numbers[-1], _MONTHS.index(named[0][:3]) + 1, numbers[0] if len(numbers) == 2 else 1)
    if len(parts) == 2:
        month, year = sorted(parts, key=len)
        # 2024.1 could be January, or October saved as a number.
        return _date(year, month, 1) if len(year) == 4 and not re.fullmatch(r"\d{4}\.\d", text) else None
    if len(parts[0]) == 4:
        return _date(*parts)
    if order == "ymd":
        return _date(*parts) if len(parts[2]) < 4 else None
    return _date(parts[2], *(parts[1::-1] if order == "dmy" else parts[:2]))


def _moment(text: str, order: DateOrder) -> datetime.datetime | None:
    text = " ".join(text.lower().split())
    clock = _CLOCK.search(text)
    day = _day(text[: clock.start()] if clock else text, order)
    if day is None or clock is None:
        return datetime.datetime.combine(day, datetime.time()) if day else None
    hour, minute, second, half, utc, sign, offset_hours, offset_minutes = clock.groups()
    with suppress(ValueError):
        zone = datetime.UTC if utc else None
        if sign:
            offset = datetime.timedelta(hours=int(offset_hours), minutes=int(offset_minutes or 0))
            zone = datetime.timezone(-offset if sign == "-" else offset)
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        return datetime.datetime.combine(day, datetime.time(hours, int(minute), int(second or 0)), zone)
    return None


def is_period(text: str, period: str | None = None) -> bool:
    """Whether a column's name spells a period."""
    text = decoded(text, period)
    return bool(_INTEGER.fullmatch(text)) or any(_moment(text, order) for order in _ORDERS)


def parse_dates(
    texts: pa.Array, order: DateOrder | None, place: str, section: str, period: str | None = None
) -> pa.Array:
    """Integers, dates or timestamps for distinct texts. `place` names the columns in messages."""
    with suppress(pa.ArrowInvalid):
        return texts.cast(pa.date32())
    spelled: list[str] = [text.strip() for text in texts.to_pylist()]
    plain = [decoded(text, period) for text in spelled]
    if all(map(_INTEGER.fullmatch, plain)) and not all(_day(text, "ymd") for text in plain):
        return pa.array([int(float(text.removeprefix("d_"))) for text in plain], pa.int64())
    with suppress(pa.ArrowInvalid):
        return texts.cast(pa.timestamp("us"))

    # A two-digit year is suspected to stand first between dashes, or where the last number varies most.
    fields = [[*re.findall(r"\d+", text), "", "", ""] for text in spelled]
    year_first = "-" in spelled[0][:3] or len({each[2] for each in fields}) > len({each[0] for each in fields}) + 1
    usual: list[DateOrder] = ["dmy", "mdy", "ymd"] if year_first else ["dmy", "mdy"]
    readings = {each: [_moment(text, each) for text in plain] for each in ([order] if order else usual)}
    whole = {each: [m for m in moments if m] for each, moments in readings.items() if all(moments)}
    if not whole:
        best = min(readings.values(), key=lambda moments: moments.count(None))
        unread = sorted(text for text, moment in zip(spelled, best, strict=True) if moment is None)
        may_be_weeks = decoded(unread[0], "week") != unread[0].lower()
        raise InputError(
            f"{place}: {listed(unread)} cannot be read as a date like the others. Write dates as in 2025-01-31."
            + (' If they are weeks, set period = "week" in [evaluation].' if may_be_weeks else "")
        )
    moments, *others = whole.values()
    for other in others:
        if doubtful := [text for text, a, b in zip(spelled, moments, other, strict=True) if a != b]:
            choices = " or ".join(f'date_order = "{each}" ({_ORDERS[each]})' for each in whole)
            raise InputError(
                f"{place}: nothing shows whether the day or the month comes first in "
                f"{listed(sorted(doubtful))}. Set {choices} in [{section}]."
            )
    if all(moment.time() == datetime.time() for moment in moments):
        return pa.array([moment.date() for moment in moments], pa.date32())
    zoned = {moment.tzinfo is not None for moment in moments}
    if len(zoned) > 1:
        raise InputError(f"{place}: some times have a zone and some do not. Give all of them one, or none.")
    return pa.array(moments, pa.timestamp("us", "UTC" if zoned.pop() else None))
