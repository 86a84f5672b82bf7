"""The part of the data that an evaluation covers."""

import re
from collections.abc import Iterable

from pydantic import field_validator

from .errors import InputError
from .section import Section


def parse_horizons(given: object) -> list[tuple[int, int]]:
    """Ranges with both ends included, from a number, a list, or text such as "1-4" or "1, 7-14"."""
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else str(given).split(",")
    ranges = []
    for item in items:
        text = "-".join(map(str, item)) if isinstance(item, list | tuple) else str(item)
        found = re.fullmatch(r"\s*(-?\d{1,9})\s*(?:(?:[-–]|\.\.)\s*(-?\d{1,9})\s*)?", text)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise ValueError(f'{text!r} is no range of horizons; write one as in "1-4", "7" or "1, 7-14"')
        ranges.append((int(found[1]), int(found[2] or found[1])))
    return sorted(ranges)


def _as_text(value: object) -> str:
    """As DuckDB writes it, which is how labels are compared."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


class Selection(Section):
    """The keys of [evaluation] that narrow it. Empty means all."""

    horizons: list[tuple[int, int]] = []
    models: list[str] = []
    only: dict[str, list[str]] = {}
    """For `series_id`, an attribute or a slice, the values to keep."""

    @field_validator("horizons", mode="before")
    @classmethod
    def _horizons_as_written(cls, given: object) -> list[tuple[int, int]]:
        return parse_horizons(given)

    @field_validator("models", mode="before")
    @classmethod
    def _one_or_more(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("only", mode="before")
    @classmethod
    def _values_as_text(cls, given: object) -> object:
        if not isinstance(given, dict):
            raise ValueError('name columns with their values, as in { store = "61" }')
        for name in {"model", "horizon"}.intersection(given):
            raise ValueError(f"choose by {name} with `{name}s`")
        return {
            name: sorted(map(_as_text, values if isinstance(values, list | tuple | set) else [values]))
            for name, values in sorted(given.items())
        }


def parse_only(pairs: Iterable[str]) -> dict[str, list[str]]:
    """From flags such as store=61. A column that is named twice keeps both values."""
    only: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--only takes a column and a value, as in store=61, not {pair!r}.")
        only.setdefault(name.strip(), []).append(value.strip())
    return only
