"""Planners' sheets: id columns, then a column per period."""

import re
from dataclasses import replace

from ..errors import InputError, listed
from ..parsing.dates import is_period
from ..session import Session, as_input_errors
from ..sources.names import FILE_MODEL
from .base import Layout, keys, used
from .mapping import Mapping
from .table import Table

_STEP = re.compile(r"F(\d+)", re.IGNORECASE)
_TOTALS = ["total", "totals", "grand total", "subtotal", "sum"]


def unpivot(session: Session, table: Table, value: str) -> Mapping | None:
    """A row for each cell, with the cell as our column `value`. None if the table is not such a sheet."""
    steps = {name: step[1] for name in table.names if (step := _STEP.fullmatch(name))}
    periods = steps or {name: name for name in table.names if is_period(name)}
    if not periods or table.pick("date"):
        return None
    columns = keys(table, series_id=("unique_id", "id"))
    columns = {ours: columns[ours] for ours in ("model", "series_id", "origin")}
    before = list(table.types)[: list(table.types).index(next(iter(periods)))]
    others = table.others([*used(columns), *periods], *table.slices)
    if unread := [
        name
        for name in others
        if re.search(r"(19|20)\d\d" if name in before else r"\d", name) and not {*name.lower().split()} & {*_TOTALS}
    ]:
        raise InputError(
            f"{table.label}: the columns {listed(unread)} cannot be read as periods. "
            "Write them as in 2025-01-31 or 2025-01, or remove them."
        )
    named = [name for name in others if name in before]
    columns["series_id"] = columns["series_id"] or named or before[:1]
    if steps and not columns["origin"] and getattr(table.spec, "origin", None) is None:
        raise InputError(
            f"{table.label}: the columns F1, F2 … count periods from an origin, which the sheet does not give. "
            f"Set `origin` in [{table.section}] to the last period before F1, such as 1913 for d_1913."
        )
    kept = [name for name in table.types if name not in periods or name == FILE_MODEL]
    with as_input_errors(table.label):
        relation = session.define(
            "layouts/unpivot",
            relation=table.relation,
            kept=kept,
            periods=periods,
            ids=columns["series_id"],
            totals=_TOTALS,
        )
        long = replace(table, relation=relation, types=session.types(relation))
    return Mapping(long, columns | {"horizon" if steps else "date": ["__period"], value: ["__cell"]}, sparse=True)


def _mappings(session: Session, table: Table) -> list[Mapping]:
    mapping = unpivot(session, table, "mean")
    return [mapping] if mapping else []


LAYOUT = Layout("wide sheet", _mappings)
