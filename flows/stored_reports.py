"""Reports made from the store alone."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np

from ..metrics.findings import ALL, Note
from ..sql.calendar.periods import Calendar, Moment
from ..sql.calendar.spec import parse_moment
from ..sql.errors import InputError, NothingToScore
from ..sql.rules import Rules
from ..sql.scores.reader import ScoreReader
from ..sql.scores.stored import open_stored
from ..sql.session import Session
from ..sql.store.store import Store, StoredPart
from .result import Result
from .settings import Settings
from .steps.publish import Published, publish
from .steps.summarise import Scope, summarise

Every = Literal["day", "week", "month"]
_ENDLESS = 1 << 40
_MONDAY = 4


@dataclass(frozen=True)
class Window:
    """Target dates, both ends included. With no start, it has the length that the settings give."""

    start: Moment | None = None
    end: Moment | None = None

    @classmethod
    def parse(cls, start: str | None, end: str | None) -> Self:
        try:
            return cls(*(None if text is None else parse_moment(text) for text in (start, end)))
        except ValueError as error:
            raise InputError(f"{error}.") from None

    def periods(self, calendar: Calendar) -> tuple[int, int]:
        first = -_ENDLESS if self.start is None else calendar.first_dated_from(self.start)
        last = _ENDLESS if self.end is None else calendar.last_dated_until(self.end)
        if first > last:
            raise InputError(f"No period is dated from {self.start} to {self.end}. Check their order.")
        return first, last


@dataclass(frozen=True)
class StoredScores:
    """Parts of the store, and what is known of their sources."""

    rules: Rules
    notes: list[Note]
    parts: list[StoredPart]
    behind: Sequence[StoredPart] = ()
    """Earlier parts, which only a gate may look back on."""

    @property
    def newest(self) -> int | None:
        return max((part.newest for part in self.parts if part.newest is not None), default=None)

    def between(self, first: int, last: int) -> "StoredScores":
        length = self.rules.calendar.part_length
        parts = [part for part in self.parts if first // length <= part.key <= last // length]
        return StoredScores(self.rules, self.notes, sorted(parts, key=lambda part: part.key))

    def past_windows(self, every: Every) -> list[Window]:
        """A window that ends with the last scored period of each day, week or month but the newest."""
        calendar = self.rules.calendar
        periods = np.array(sorted(part.newest for part in self.parts if part.newest is not None), np.int64)
        stamps = calendar.stamp(periods)
        groups = Calendar(every, _MONDAY).index(stamps)
        return [Window(end=end) for end in calendar.values(stamps[:-1][np.diff(groups) > 0]).to_pylist()]


def store_of(settings: Settings) -> Store:
    return Store(settings.workspace / "store")


def _concerns(note: Note, last: int) -> bool:
    """A feed that stopped long after a window is no news in its report."""
    period = note.period
    return not isinstance(period, int) or period <= last


def summarise_stored(
    settings: Settings, stored: StoredScores, window: Window, scratch: Path, models: list[str] | None = None
) -> Result:
    store, rules, usual = store_of(settings), stored.rules, settings.report.window
    first, last = window.periods(rules.calendar)
    inside = stored.between(first, last)
    if not inside.parts:
        raise NothingToScore("The store holds no scores for these dates. Run `scorecast run` or `backfill` first.")
    # Where nothing was scored, the counts still tell why.
    last = min(last, inside.parts[-1].key * rules.calendar.part_length if inside.newest is None else inside.newest)
    length = usual if isinstance(usual, int) else rules.calendar.window
    if window.start is not None:
        length = last - first + 1
    elif usual != "all":
        first = last - length + 1

    shown = stored.between(first, last).parts
    if unfit := [part for part in shown if part.rules != rules.digest or not store.is_whole(part)]:
        date = rules.calendar.name(unfit[0].key * rules.calendar.part_length)
        raise InputError(
            f"{len(unfit):,} dates in this window, from {date} on, were scored under other settings or have lost "
            "their files. Run `scorecast run` to score them again."
        )
    if any(gate.segment not in (ALL, *rules.segments) for gate in settings.gates):
        raise InputError("A gate names a segment that the stored scores lack. Run `scorecast run` to score them again.")
    looks_back = any(gate.not_worse_than_before for gate in settings.gates)
    behind = StoredScores(rules, [], [*stored.behind, *stored.parts])
    earlier = behind.between(last - 2 * length + 1, first - 1).parts if looks_back else []
    files = store.score_files(shown, [part for part in earlier if part.rules == rules.digest and store.is_whole(part)])
    scope = Scope(
        rules=rules,
        notes=[note for note in stored.notes if _concerns(note, last + rules.calendar.week)],
        fingerprints=[part.fingerprint for part in shown],
        window=length,
        models=models,
    )
    with closing(Session(scratch, settings.memory_limit)) as session:
        reader = open_stored(session, files, settings.evaluation, range(first, last + 1), scratch)
        return summarise(reader, scope, settings)


def publish_from(
    settings: Settings, stored: StoredScores, window: Window, scratch: Path, models: list[str] | None = None
) -> Published:
    result = summarise_stored(settings, stored, window, scratch, models)
    calendar, shown = stored.rules.calendar, result.record.window

    def in_store() -> StoredScores:
        return StoredScores(stored.rules, [], list(store_of(settings).manifest().parts.values()))

    first, last = window.periods(calendar)
    last = min(last, stored.between(first, last).newest or 0)
    length = settings.report.window or calendar.window
    usual_first = -_ENDLESS if length == "all" else last - length + 1

    def marks(scores: StoredScores, since: int) -> list[str]:
        return [part.fingerprint for part in scores.between(since, last).parts]

    def is_current() -> bool:
        now = in_store()
        return shown.last == calendar.name(now.newest or 0) and marks(now, usual_first) == marks(stored, usual_first)

    same_dates = window.start is None or marks(in_store(), usual_first) == marks(in_store(), first)
    shelf = settings.workspace / "reports"
    return publish(result, shelf, usual=not models and same_dates, chosen=bool(models), is_current=is_current)


@contextmanager
def reading_scores(settings: Settings, weeks: int) -> Iterator[tuple[ScoreReader, Rules] | None]:
    """The sums of the store's newest weeks, or periods where those are longer. None where it has no scores."""
    store = store_of(settings)
    with store.lease(60 * settings.keep_superseded_minutes) as scratch:
        manifest = store.manifest()
        fit = [part for part in manifest.parts.values() if part.rules == manifest.current]
        if all(part.newest is None for part in fit):
            yield None
            return
        stored = StoredScores(manifest.rules[str(manifest.current)], [], fit)
        last = stored.newest or 0
        first = last - weeks * stored.rules.calendar.week + 1
        files = store.score_files([], [part for part in stored.between(first, last).parts if store.is_whole(part)])
        with closing(Session(scratch, settings.memory_limit)) as session:
            yield open_stored(session, files, settings.evaluation, range(first, last + 1), scratch), stored.rules


def report(settings: Settings, window: Window, models: list[str] | None = None) -> Published:
    """Publish a report for any window and set of models, without reading the sources."""
    store = store_of(settings)
    if store.manifest().current is None:
        raise InputError(f"There is no store in {store.folder} yet. Run `scorecast run` first.")
    with store.lease(60 * settings.keep_superseded_minutes) as scratch:
        manifest = store.manifest()
        stored = StoredScores(manifest.rules[str(manifest.current)], manifest.notes, list(manifest.parts.values()))
        return publish_from(settings, stored, window, scratch, models)
