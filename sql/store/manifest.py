"""The manifest: the one file that says which of the store's files count."""

from collections.abc import Iterator
from typing import Literal

from pydantic import computed_field

from ...metrics.findings import Note
from ..rules import Rules
from .archive import Archive
from .files import Saved, StoredFile

FORMAT = 2


class StoredPart(Saved):
    """The scores of one target period, or of one day of hours."""

    key: int
    fingerprint: str
    rules: str
    """The digest of the rules that it was scored under."""
    id: int
    """Marks its rows in the files of sums, which several parts share."""
    scores: list[StoredFile]
    sums: dict[str, StoredFile]
    forecasts: int
    newest: int | None
    """Its last period with a score."""
    basis: str = ""
    """The state of the kept inputs and the settings when its fingerprint was last found right."""

    @property
    def files(self) -> list[StoredFile]:
        return [*self.scores, *self.sums.values()]


class Checkpoint(Saved):
    """The series that have actuals up to a period, and what those add to their scales."""

    through: int
    actuals: str
    terms: str
    """The digests of the actuals and of the rules that it holds for."""
    ids: StoredFile
    scales: StoredFile

    @property
    def files(self) -> list[StoredFile]:
        return [self.ids, self.scales]


Parts = dict[int, StoredPart]


class Manifest(Saved):
    format: Literal[2] = 2
    archive: Archive = Archive()
    lanes: dict[str, Parts] = {}
    """The scores, which can all be made again. Each calendar, meaning and total has a lane of its own."""
    current: str | None = None
    """The lane of the last run."""
    pending: list[StoredPart] = []
    """Scores of runs that are under way or were cut off. A run may reuse them, but they do not count."""
    inherited: Parts = {}
    """Scores of format 1, whose inputs were not kept."""
    inherited_notes: list[Note] = []
    checkpoint: Checkpoint | None = None
    rules: dict[str, Rules] = {}
    checked_ns: int = 0
    """When every file was last known to be whole."""

    @property
    def standing(self) -> Parts:
        """The parts that count for each date."""
        lane = self.lanes.get(self.current or "", {})
        calendar = next((self.rules[part.rules].calendar for part in lane.values()), None)
        old = {key: part for key, part in self.inherited.items() if calendar in (None, self.rules[part.rules].calendar)}
        return dict(sorted((lane | old).items()))

    @property
    def newest_score(self) -> int | None:
        """The last period that has one."""
        return max((part.newest for part in self.standing.values() if part.newest is not None), default=None)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def scores(self) -> list[str]:
        """The files that the documented query reads."""
        return [file.name for part in self.standing.values() for file in part.scores]

    @property
    def parts(self) -> Iterator[StoredPart]:
        yield from self.pending
        for parts in (*self.lanes.values(), self.inherited):
            yield from parts.values()

    @property
    def files(self) -> dict[str, StoredFile]:
        files = [*self.archive.files, *(file for part in self.parts for file in part.files)]
        return {file.name: file for file in files + (self.checkpoint.files if self.checkpoint else [])}
