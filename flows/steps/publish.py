"""The publish step: a report goes on the shelf, unless the same one stands there already."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ...reports.index.entry import Entry, latest_of
from ...reports.summary import Summary
from ..result import Result
from ..shelf import PAGE, SUMMARY, Shelf

_NOISE = 1e-9
"""Sums that are added in parallel differ in their last digits."""


@dataclass(frozen=True, kw_only=True)
class Published:
    result: Result
    page: Path
    is_new: bool
    is_latest: bool


def publish(result: Result, shelf: Path, *, usual: bool, chosen: bool, is_current: Callable[[], bool]) -> Published:
    """A `usual` report has the usual window and leaves nothing out; a `chosen` one leaves out models or rows.

    `is_current` says whether it holds the store's newest scores. It is asked while nothing else can be published,
    so that a slow command cannot replace `latest` with older scores.
    """
    reports = Shelf(shelf, result.title)
    with reports.changing():
        entries, _ = reports.entries()
        entry = Entry.of(result.record, title=result.title, chosen=chosen, usual=usual, current=usual and is_current())
        standing = _last_of_its_kind(entry, entries)
        same = _as_published(result, shelf / standing.name / SUMMARY) if standing else None
        if standing and same:
            entry, result = standing, same
        else:
            reports.add(entry, result.files(entry.published))
            entries.append(entry)
    page = shelf / entry.name / PAGE
    return Published(result=result, page=page, is_new=not same, is_latest=entry == latest_of(entries))


def _last_of_its_kind(new: Entry, entries: list[Entry]) -> Entry | None:
    """A report that would become `latest` can only be stood in for by the one that is."""
    whole = [entry for entry in entries if entry.has_files]
    rivals = [entry for entry in whole if entry.current][-1:] if new.current else whole
    subject = new.title, new.window, new.ranking, new.chosen
    return next((old for old in reversed(rivals) if (old.title, old.window, old.ranking, old.chosen) == subject), None)


def _as_published(result: Result, file: Path) -> Result | None:
    """The result with the very digits of that summary, or None if the two differ by more."""
    try:
        saved = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None
    if not _agree(saved, result.summary):
        return None
    return replace(result, record=Summary.model_validate(dict(result.record) | saved))


def _agree(one: object, other: object) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_agree(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_agree, one, other))
    if isinstance(one, float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=_NOISE, abs_tol=_NOISE)
    return one == other
