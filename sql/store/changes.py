"""The ways in which a manifest changes. Each gives a new one, and touches no file."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..calendar.periods import Calendar
from ..calendar.steps import DAY
from ..errors import SourceUnavailable
from ..rules import Rules
from .archive import Archive
from .manifest import Checkpoint, Manifest, Parts, StoredPart


class Overtaken(SourceUnavailable):
    """Another command changed the kept inputs while this one worked on them."""


@dataclass(frozen=True, kw_only=True)
class Commit:
    """All that a run adds to the store."""

    base: int
    """The revision of the archive that it started from."""
    archive: Archive
    damaged: Collection[str]
    checked_ns: int
    lane: str | None = None
    leads: bool = False
    """Whether its lane is the one that counts from now on."""
    parts: Sequence[StoredPart] = ()
    rules: Mapping[str, Rules] = field(default_factory=dict)
    checkpoint: Checkpoint | None = None
    retired: Collection[int] = ()
    """The inherited parts that `parts` replace."""


def days_of_part(part: StoredPart, calendar: Calendar) -> range:
    """The days, or integer periods, that it covers."""
    periods = np.array([part.key, part.key + 1]) * calendar.part_length
    return range(*(calendar.start(periods) // (DAY if calendar.has_dates else 1)).tolist())


def without(manifest: Manifest, goes: Callable[[StoredPart], bool], *, inherited: bool) -> Manifest:
    def rest(parts: Parts) -> Parts:
        return {key: part for key, part in parts.items() if not goes(part)}

    lanes = {lane: left for lane, parts in manifest.lanes.items() if (left := rest(parts))}
    return manifest.model_copy(update={"lanes": lanes} | ({"inherited": rest(manifest.inherited)} if inherited else {}))


def with_archive(manifest: Manifest, archive: Archive, damaged: Collection[str]) -> Manifest:
    """Without the scores that are damaged, or older than `keep` allows."""

    def is_damaged(part: StoredPart) -> bool:
        return any(file.name in damaged for file in part.files)

    pending = [part for part in manifest.pending if not is_damaged(part)]
    manifest = without(manifest, is_damaged, inherited=False) if damaged else manifest
    table = archive.tables_of(archive.feeds[0])["forecasts"] if archive.feeds else None
    if table and (floor := table.floor) is not None:
        has_dates, rules = not table.relation.has_integer_periods, manifest.rules

        def is_old(part: StoredPart) -> bool:
            calendar = rules[part.rules].calendar
            day = calendar.stamp(np.array([part.key * calendar.part_length]))[0] // (DAY if has_dates else 1)
            return calendar.has_dates == has_dates and bool(day < floor)

        manifest = without(manifest, is_old, inherited=True)
    return manifest.model_copy(update={"archive": archive, "pending": pending})


def holding(manifest: Manifest, parts: Sequence[StoredPart]) -> Manifest:
    """With scores that a later run can reuse if this one is cut off."""
    places = {(part.key, part.rules) for part in parts}
    others = [part for part in manifest.pending if (part.key, part.rules) not in places]
    return manifest.model_copy(update={"pending": [*others, *parts]})


def committed(manifest: Manifest, commit: Commit) -> Manifest:
    if manifest.archive.revision != commit.base:
        raise Overtaken("Other runs kept changing the store while this one worked. Try again.")
    manifest = with_archive(manifest, commit.archive, commit.damaged)
    parts, lanes = {part.key: part for part in commit.parts}, manifest.lanes
    if commit.lane and parts:
        lanes = lanes | {commit.lane: dict(sorted((lanes.get(commit.lane, {}) | parts).items()))}
    changes = {
        "lanes": lanes,
        "current": commit.lane if commit.lane and (commit.leads or manifest.current not in lanes) else manifest.current,
        "pending": [part for part in manifest.pending if part.key not in parts],
        "inherited": {key: part for key, part in manifest.inherited.items() if key not in commit.retired},
        "checkpoint": commit.checkpoint if commit.leads else manifest.checkpoint,
        "rules": {**manifest.rules, **commit.rules},
    }
    after = manifest.model_copy(update=changes)
    # Damage that stays must be found again by the next command.
    return after if after.files.keys() & commit.damaged else after.model_copy(update={"checked_ns": commit.checked_ns})


def undone(manifest: Manifest, before: Manifest, after: Manifest) -> Manifest:
    """As it was before a commit, unless another has followed."""
    if (manifest.archive, manifest.lanes) != (after.archive, after.lanes):
        return manifest
    archive = before.archive.model_copy(update={"revision": after.archive.revision + 1})
    return before.model_copy(update={"archive": archive})
