"""Periods that are written as such, as 2025-03 or 2025 Q1, and not as one of their days."""

import datetime
import re

import numpy as np

from ..calendar.stamps import step_of
from ..calendar.steps import DAY, Step, step_named

SPAN = re.compile(r"(\d{4}-\d\d-\d\d)/(\d{4}-\d\d-\d\d)")
"""From the first day to the last, as pandas writes a week."""
_PART_OF_YEAR = re.compile(r"(?P<year>\d{4})[- /]?(?P<kind>[qh])(?P<n>[1-4])|(?P<k>[qh])(?P<m>[1-4])[- /]?(?P<y>\d{4})")
_WHOLE_PERIODS = {
    "week": r"\d{4}[- ]?w\d\d?",
    "quarter": r"\d{4}[- /]?q\d|q\d[- /]?\d{4}",
    "6 months": r"\d{4}[- /]?h\d|h\d[- /]?\d{4}",
    "month": r"x?\d{4}[-/. m](\d\d?|[a-z]+)|(\d\d?|[a-z]+\.?)[-/. ]\d{4}|[a-z]+-\d\d",
}
_CODES = (
    ("week", r"(\d{4})(?:[-/ ](\d\d?)|(\d\d))", r"\1-w\2\3"),
    ("quarter", r"(\d{4})[- ]?([1-4])", r"\1q\2"),
    ("year", r"(\d{4})", r"\1-01-01/\1-12-31"),
    ("month", r"(\d{4})(\d\d)", r"\1-\2"),
)
"""What 202411 or 2024-51 means, where the period is one of these or a multiple of it."""


def decoded(text: str, period: str | None) -> str:
    """In lower case, with a number that codes a period spelled out."""
    text, step = text.strip().lower(), step_named(period or "")
    for name, code, spelling in _CODES if step else ():
        unit = step_named(name)
        if unit and step and unit.divides(step) and (found := re.fullmatch(rf"{code}(?:\.0+)?", text)):
            return found.expand(spelling)
    return text


def first_day(text: str) -> str:
    """Of a span, a quarter or a half-year. Any other text stays as it is."""
    if span := SPAN.fullmatch(text):
        return span[1]
    if part := _PART_OF_YEAR.fullmatch(text):
        months = 3 if (part["kind"] or part["k"]) == "q" else 6
        return f"{part['year'] or part['y']}-{(int(part['n'] or part['m']) - 1) * months + 1:02}-01"
    return text


def _span_length(text: str) -> Step | None:
    span = SPAN.fullmatch(text)
    try:
        first, last = map(datetime.date.fromisoformat, span.groups() if span else ())
        after = last + datetime.timedelta(days=1)
    except (ValueError, OverflowError):
        return None
    if after <= first:
        return None
    if first.day == after.day == 1:
        return Step("month", (after.year - first.year) * 12 + after.month - first.month)
    return Step("day", (after - first).days)


def spelled_grain(texts: list[str], first_days: list[datetime.date]) -> tuple[str | None, bool]:
    """The period that all these decoded texts spell, if any, and whether they give both of its ends."""
    if not texts:
        return None, False
    if SPAN.fullmatch(texts[0]):
        length, *others = set(map(_span_length, texts))
        return (length.name, True) if length and not others else (None, False)
    grain = next((name for name, form in _WHOLE_PERIODS.items() if all(re.fullmatch(form, t) for t in texts)), None)
    if grain is None:
        return None, False
    # Quarters may be written as their first months, so even gaps overrule the spelling.
    shown = step_of(np.array(first_days, "datetime64[D]").astype(np.int64) * DAY) if len(texts) > 2 else None
    is_longer = shown and (spelled := step_named(grain)) and spelled.divides(shown) and shown != spelled
    return None if is_longer else grain, False
