"""What a run tells the sources, so that they read no more than it needs."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

Dates = tuple[datetime.date | None, datetime.date | None]


@dataclass(frozen=True, kw_only=True)
class Needs:
    taken: frozenset[str] = frozenset()
    """The signatures of files that need not be opened again."""
    dates: Mapping[str, Dates] = field(default_factory=dict)
    """The first and last date wanted, by section. A source may give more."""
    cache: Path | None = None
    """Where objects are kept from one run to the next."""
