"""Planners' sheets: id columns and then a column per period, or dates down the side and a column per series."""

import re
from dataclasses import replace

from ..errors import InputError, listed
from ..parsing.dates import is_period
from ..session import Session
from .base import Layout, keys, used
from .glimpse import Glimpse
from .mapping import Mapping
from .names import names_a_covariate, names_a_forecast, part_named, whole
from .stacking import CELL, HEADER, stacked
from .table import UserTable

_STEP = re.compile(r"F(\d+)", re.IGNORECASE)
_TOTALS = ["total", "totals", "grand total", "subtotal", "sum"]


def by_period(glimpse: Glimpse, value: str) -> Mapping | None:
    """A row for each cell, with the cell as our column `value`. None if the table is not such a sheet."""
    session, table = glimpse.session, glimpse.table
    columns = keys(glimpse, series_id=("unique_id", "id"))
    if columns["date"]:
        return None
    steps = {name: step[1] for name in table.names if (step := _STEP.fullmatch(name))}
    periods = steps or {name: name for name in table.names if is_period(name, table.period)}
    if not periods:
        return None
    columns = {ours: columns.get(ours, []) for ours in ("model", "series_id", "origin", "file_date")}
    if columns["series_id"] == [table.find("item_id")] and not table.spec.theirs("series_id"):
        # In a sheet it is one of several id columns, as beside `store_id`.
        columns["series_id"] = []
    before = list(table.types)[: list(table.types).index(next(iter(periods)))]
    others = table.others([*used(columns), *periods], *table.slices)
    if unread := [name for name in others if _may_be_a_period(name, is_before=name in before)]:
        raise InputError(
            f"{table.label}: the columns {listed(unread)} cannot be read as periods. "
            "Write them as in 2025-01-31 or 2025-01, or remove them. Weeks such as 2025-14 need "
            'period = "week" in [evaluation].'
        )
    named = [name for name in others if name in before]
    columns["series_id"] = columns["series_id"] or named or before[:1]
    if steps and not columns["origin"] and not columns["file_date"] and table.origin is None:
        raise InputError(
            f"{table.label}: the columns F1, F2 … count periods from an origin, which the sheet does not give. "
            f"Set `origin` in [{table.section}] to the last period before F1, such as 1913 for d_1913."
        )
    long = stacked(session, table, periods)
    long = _with_totals_marked(session, table, long, columns)
    columns |= {"horizon" if steps else "date": [HEADER], value: [CELL]}
    return Mapping(long, columns, sparse=True, is_sheet=True)


def _with_totals_marked(
    session: Session, sheet: UserTable, long: UserTable, columns: dict[str, list[str]]
) -> UserTable:
    ids = columns["series_id"]
    rows = sheet.relation if sheet.cells is None or not ids else session.register(sheet.cells.select(ids))
    if not ids or not session.rows("layouts/any_total", relation=rows, ids=ids, pattern="|".join(_TOTALS)):
        return long
    relation = session.define(
        "layouts/sheet_totals", relation=long.relation, ids=ids, keys=used(columns), words=_TOTALS
    )
    return replace(long, relation=relation, types=session.types(relation))


def _is_total(name: str) -> bool:
    return bool({*name.lower().split()} & {*_TOTALS})


def _may_be_a_period(name: str, *, is_before: bool) -> bool:
    return bool(re.search(r"(19|20)\d\d" if is_before else r"\d", name)) and not _is_total(name)


def by_series(glimpse: Glimpse, value: str) -> Mapping | None:
    """The same for a table with dates, no ids, and several columns of numbers that are named after series."""
    table = glimpse.table
    columns = keys(glimpse, series_id=("id",))
    if not columns["date"] or columns["series_id"] or columns["actual"] or "series_id" in table.spec.columns:
        return None
    names = table.others(used(columns), *table.slices)
    if len(names) < 2 or not all(glimpse.holds_numbers(name) or glimpse.holds_flags_or_nothing(name) for name in names):
        return None
    # Among many products, a few may be called like a model or an input.
    if 2 * sum(map(_says_what_it_holds, names)) >= len(names):
        return None
    long = stacked(glimpse.session, table, {name: name for name in names})
    return Mapping(long, columns | {"series_id": [HEADER], value: [CELL]}, sparse=True)


def _says_what_it_holds(name: str) -> bool:
    is_numbered = name[-1].isdigit()
    return names_a_forecast(name) or part_named(name) != whole(name) or (names_a_covariate(name) and not is_numbered)


def _mappings(session: Session, table: UserTable) -> list[Mapping]:
    if table.spec.theirs("mean", "point") or table.find("mean", "point"):
        return []
    glimpse = Glimpse(session, table)
    mapping = by_period(glimpse, "mean") or by_series(glimpse, "mean")
    return [mapping] if mapping else []


LAYOUT = Layout("wide sheet", _mappings)
