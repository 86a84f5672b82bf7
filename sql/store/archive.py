"""What the manifest says of the kept inputs."""

import hashlib
from typing import Literal

from ...metrics.findings import Note
from ..reading.relations import Relation
from .files import Saved, StoredFile

Side = Literal["forecasts", "actuals", "stock", "series"]
Columns = dict[str, str]
"""Each column's type, by name."""


def digest_of(*values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()


class KeptDay(Saved):
    """The rows of one day, or of one integer period."""

    files: list[StoredFile]
    columns: int
    """Their place in the table's `column_sets`."""
    revision: int
    """That of the archive when the day last changed."""
    digest: int | None = None
    """By which the source's rows can be known for its own, should its files be lost."""
    shown: int | None = None
    """The digest of the source's rows that were last set against it. The same rows need no second look."""
    cut_short: bool = False
    """Whether those rows were only a part of the day."""


class KeptTable(Saved):
    """The rows of one side that all mean the same. Rows of another meaning or period start another table."""

    id: str
    side: Side
    meaning: dict[str, str]
    """The settings that say what its columns are."""
    relation: Relation
    """How the source last looked."""
    column_sets: list[Columns] = []
    level_sets: list[tuple[float, ...]] = []
    days: dict[int, KeptDay] = {}
    """By days since 1970, or by integer period."""
    census: StoredFile | None = None
    """Counts and digests for each date. They can be taken again from the rows."""
    census_method: str = ""
    restated: int = 0
    """The last revision that changed what any date's scores rest on, whichever its own rows."""
    floor: int | None = None
    """The oldest day that `keep` lets in."""

    @property
    def files(self) -> list[StoredFile]:
        return [file for day in self.days.values() for file in day.files] + ([self.census] if self.census else [])


class Feed(Saved):
    """The tables that one set of settings fills, and what its last reading found."""

    settings: str
    """The digest of those settings that give the columns their meaning."""
    tables: dict[Side, str]
    actuals_are_embedded: bool = False
    stock_is_embedded: bool = False
    dated_by_end: bool = False
    id_columns: list[list[str]] = []
    unused_columns: list[str] = []
    notes: list[Note] = []
    taken: list[str] = []
    """The signatures of the source's files whose rows are all kept."""


class Archive(Saved):
    revision: int = 0
    """Rises with every change, which is how a run finds that another has overtaken it."""
    tables: list[KeptTable] = []
    feeds: list[Feed] = []
    """In both, the last to be used comes first."""
    keep: str | None = None
    """The setting that the tables' floors come from."""

    @property
    def files(self) -> list[StoredFile]:
        return [file for table in self.tables for file in table.files]

    def feed(self, settings: str) -> Feed | None:
        """The feed of these settings, or else the last one."""
        return next((feed for feed in self.feeds if feed.settings == settings), self.feeds[0] if self.feeds else None)

    def tables_of(self, feed: Feed) -> dict[Side, KeptTable]:
        by_id = {table.id: table for table in self.tables}
        return {side: by_id[name] for side, name in feed.tables.items()}
