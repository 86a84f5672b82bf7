"""What a layout is, and the key columns that all layouts share."""

from collections.abc import Callable
from dataclasses import dataclass

from ...metrics.findings import Note
from ..parsing.dates import is_period
from ..session import Session
from ..sources.names import FILE_MODEL, FILE_ORIGIN
from .columns import ALIASES, TARGETS
from .glimpse import Glimpse
from .mapping import Mapping
from .table import UserTable, is_text


def _unchanged(session: Session, relation: str) -> tuple[str, list[Note]]:
    return relation, []


@dataclass(frozen=True)
class Layout:
    name: str
    mappings: Callable[[Session, UserTable], list[Mapping]]
    """Empty where the table is not in this layout."""
    refine: Callable[[Session, str], tuple[str, list[Note]]] = _unchanged
    """A last step on all the tables in this layout together, once they have our names."""


def keys(glimpse: Glimpse, **aliases: tuple[str, ...]) -> dict[str, list[str]]:
    """The key columns and any actuals beside them, by our names, the layout's own, or the usual ones."""
    table = glimpse.table
    if table.find("item_id") and (target := table.find("target")) and glimpse.holds_numbers(target):
        aliases = {"actual": (target,)} | aliases
    found = {
        ours: table.pick(ours, *aliases.get(ours, ()), *ALIASES.get(ours, ()))
        for ours in ("model", "series_id", "origin", "actual", "stock")
    }
    found["date"], found["in_stock"] = date_column(glimpse), stock_flag(table)
    found["model"] = found["model"] or [FILE_MODEL]
    if not found["origin"] and FILE_ORIGIN in table.types:
        found["file_date"] = [FILE_ORIGIN]
    if not found["date"] and (found["origin"] or "file_date" in found or table.origin is not None):
        found["horizon"] = table.pick("horizon")
    return found


def date_column(glimpse: Glimpse) -> list[str]:
    """By name, or else a data frame's index of dates, which was saved without one."""
    table = glimpse.table
    if found := table.pick("date", *ALIASES["date"]):
        return found
    for column in table.unnamed:
        kind = table.types[column]
        if kind.startswith(("DATE", "TIMESTAMP")):
            return [column]
        texts = glimpse.texts(column).drop_null().to_pylist() if is_text(kind) else []
        if texts and all(not text.isdigit() and is_period(text) for text in texts):
            return [column]
    return []


def stock_flag(table: UserTable) -> list[str]:
    """`in_stock`, or its opposite."""
    if table.spec.theirs("out_of_stock"):
        return table.out_of_stock
    flag = table.pick("in_stock", *ALIASES["in_stock"])
    return flag if flag or "in_stock" in table.spec.columns else table.out_of_stock


def targets(table: UserTable, taken: list[str], *more: str) -> dict[str, list[str]]:
    """The columns that tell apart what is never pooled, such as units and money."""
    found = [column for name in (*TARGETS, *more) if (column := table.find(name)) and column not in taken]
    return {f"target:{column}" if place else "target": [column] for place, column in enumerate(found)}


def used(columns: dict[str, list[str]]) -> list[str]:
    return [column for theirs in columns.values() for column in theirs]
