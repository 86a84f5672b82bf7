"""The setting `keep`: how far back the store reaches."""

import re
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from ..errors import InputError

_LENGTH = re.compile(r"([1-9]\d{0,4}) *(day|week|month|year|period)s?")
_DAYS = {"day": 1, "week": 7, "period": 1}
_MONTHS = {"month": 1, "year": 12}


def _checked(text: str) -> str:
    if not _LENGTH.fullmatch(text := text.strip().lower()):
        raise ValueError('give a length such as "3 years", "18 months" or "90 days", or "100 periods" for integers')
    return text


Keep = Annotated[str, AfterValidator(_checked)] | None


def oldest_day(keep: str, newest: int, integers: bool) -> int:
    """The first day, or integer period, of the length of time that ends with `newest`."""
    length = _LENGTH.fullmatch(keep)
    assert length
    n, unit = int(length[1]), length[2]
    if integers != (unit == "period"):
        wanted = 'integers, as in "100 periods"' if integers else 'dates, as in "3 years"'
        raise InputError(f"keep = {keep!r} does not fit the data, whose periods are {wanted}.")
    if unit in _DAYS:
        return newest + 1 - n * _DAYS[unit]
    after = np.datetime64(newest + 1, "D")
    month, back = after.astype("datetime64[M]"), n * _MONTHS[unit]
    start, end = ((month + np.timedelta64(later - back, "M")).astype("datetime64[D]") for later in (0, 1))
    return int(min(start + (after - month), end).astype(np.int64))
