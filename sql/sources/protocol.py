"""What a source is, what it is asked, and what it gives."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import pyarrow as pa

from ...metrics.findings import Note
from ..session import Session
from .needs import Needs
from .spec import Location


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the layouts know of column names, each as `plain` spells it."""

    header: Collection[str] = ()
    """Names that mark a row of a text file as its header."""
    date: Collection[str] = ()
    """Names that the column of target dates may have."""


@dataclass
class Ledger:
    """What became of the files of one run."""

    signatures: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    passed_over: Counter[str] = field(default_factory=Counter)
    stamps: dict[Path, str | None] = field(default_factory=dict)
    """Of the local files that were opened."""
    notes: list[Note] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SourceRequest:
    session: Session
    spec: Location
    section: str
    """The part of the settings that `spec` is, and the usual name of its table."""
    hints: Hints
    needs: Needs
    ledger: Ledger


@dataclass(frozen=True, kw_only=True)
class Opened:
    """A table that the session can query, with the column `FILE_MODEL` added and `where` applied."""

    relation: str
    label: str
    """How messages name it."""
    separator: str | None = None
    """Set where all its columns are text."""
    zones: Mapping[str, str] = field(default_factory=dict)
    """The zones of a data frame's columns, which DuckDB forgets."""
    cells: pa.Table | None = None
    """The rows of `relation`, where it has so many columns that DuckDB would be slow."""


class Source(Protocol):
    """Nothing is ever written to a source."""

    def table_names(self, request: SourceRequest) -> list[str] | None:
        """None unless it holds tables by name, as a database or a workbook does."""

    def open(self, request: SourceRequest) -> Iterable[Opened]:
        """One table for each group of rows that are laid out alike."""
