"""What a layout is."""

from collections.abc import Callable
from dataclasses import dataclass

from ...metrics.findings import Note
from ..session import Session
from ..sources.names import FILE_MODEL
from .columns import OUTCOMES
from .mapping import Mapping
from .table import Table


def _unchanged(session: Session, relation: str) -> tuple[str, list[Note]]:
    return relation, []


@dataclass(frozen=True)
class Layout:
    name: str
    mappings: Callable[[Session, Table], list[Mapping]]
    """Empty where the table is not in this layout."""
    refine: Callable[[Session, str], tuple[str, list[Note]]] = _unchanged
    """A last step on all the tables in this layout together, once they have our names."""


def keys(table: Table, **aliases: tuple[str, ...]) -> dict[str, list[str]]:
    """The key columns and any actuals beside them, by our names or the layout's own."""
    found = {
        ours: table.pick(ours, *aliases.get(ours, ())) for ours in ("model", "series_id", "origin", "date", *OUTCOMES)
    }
    found["model"] = found["model"] or [FILE_MODEL]
    if not found["date"] and (found["origin"] or getattr(table.spec, "origin", None) is not None):
        found["horizon"] = table.pick("horizon")
    return found


def used(columns: dict[str, list[str]]) -> list[str]:
    return [column for theirs in columns.values() for column in theirs]
