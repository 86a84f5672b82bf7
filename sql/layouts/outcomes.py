"""The layouts of actuals, stock and series attributes."""

from dataclasses import replace

from ..errors import InputError
from ..session import Session, as_input_errors
from ..shapes import MAX_SLICE_VALUES
from .base import date_column, stock_flag, used
from .columns import ALIASES, TARGETS
from .glimpse import Glimpse
from .mapping import Mapping
from .names import mentions_stock_outs
from .spec import SeriesSource
from .stacking import CELL
from .table import UserTable
from .wide import by_period, by_series

_ACTUALS = (*ALIASES["actual"], "observation", "oracle_value")
_STRAY_BLANKS = 10
"""A sheet that writes its zeros may still have a few more empty cells than zeros."""


def series_columns(table: UserTable, known_ids: list[list[str]]) -> list[str]:
    """By the settings, by our name, by the id columns of another table, or by a layout's name."""
    alike = (
        [column for name in ids if (column := table.find(name))]
        for ids in known_ids
        if ids and all(map(table.find, ids))
    )
    return table.pick("series_id") or next(alike, []) or table.pick("series_id", *ALIASES["series_id"], "id")


def _from_sheet(glimpse: Glimpse, value: str, known_ids: list[list[str]]) -> Mapping | None:
    ids = series_columns(glimpse.table, known_ids)
    sheet = by_period(glimpse, value) or (None if ids else by_series(glimpse, value))
    if sheet is None:
        return None
    return Mapping(sheet.table, {"series_id": ids or sheet.of("series_id"), "date": sheet.of("date"), value: [CELL]})


def _long(table: UserTable, columns: dict[str, list[str]]) -> Mapping:
    return Mapping(table, columns, unread=table.others(used(columns), *table.slices))


def _as_pivot(session: Session, sheet: Mapping) -> Mapping:
    """A pivot table shows an absent row as an empty cell. A sheet that writes its zeros means unknown by one."""
    table = sheet.table
    with as_input_errors(table.label):
        (cells,) = session.rows("layouts/blank_cells", relation=table.relation, date=sheet.of("date")[0])
        if cells["blanks"] > cells["zeros"] + _STRAY_BLANKS:
            table = replace(table, relation=session.define("layouts/filled_cells", relation=table.relation))
    return replace(sheet, table=table)


def actuals(
    session: Session, table: UserTable, known_ids: list[list[str]], target: str | None, *, has_stock: bool
) -> Mapping:
    """`has_stock` says whether the stock is given elsewhere."""
    glimpse = Glimpse(session, table)
    aliases = (*_ACTUALS, *(["target"] if table.find("item_id") else []), "value")
    actual = table.pick("actual", *aliases)
    if not actual:
        if sheet := _from_sheet(glimpse, "actual", known_ids):
            return _as_pivot(session, sheet) if getattr(table.spec, "missing", None) == "zero" else sheet
        raise table.lacks("actual", "the actual")
    columns = {
        "series_id": series_columns(table, known_ids),
        "date": date_column(glimpse),
        "actual": actual,
        "stock": table.pick("stock"),
        "in_stock": stock_flag(table),
    }
    if not (columns["stock"] or columns["in_stock"] or has_stock):
        _ask_about_stock_outs(table, table.others(used(columns), *table.slices))
    hub = {"target": table.find(*TARGETS), "output_type": table.find("output_type"), "as_of": table.find("as_of")}
    hub = {name: column if column not in used(columns) else None for name, column in hub.items()}
    if (hub["target"] and target) or hub["output_type"] or hub["as_of"]:
        with as_input_errors(table.label):
            relation = session.define(
                "layouts/hub_actuals",
                relation=table.relation,
                keys=columns["series_id"] + columns["date"],
                wanted=target,
                hub=hub,
            )
        table = replace(table, relation=relation)
    return _long(table, columns)


def _ask_about_stock_outs(table: UserTable, unread: list[str]) -> None:
    """Sales that stock-outs cut short favour a low forecast, so a column that may mark them is never passed over."""
    column = next(filter(mentions_stock_outs, unread), None)
    if column and not {"in_stock", "out_of_stock"} & {*table.spec.columns}:
        raise InputError(
            f"{table.label}: does the column {column!r} mark stock-outs? Set one of these in [{table.section}]:\n"
            f'  columns = {{ out_of_stock = "{column}" }}   if it is true, or not 0, where the stock ran out\n'
            f'  columns = {{ in_stock = "{column}" }}   if it is false, or 0, there\n'
            "  columns = { in_stock = [] }   if it is something else"
        )


def stock(session: Session, table: UserTable, known_ids: list[list[str]]) -> Mapping:
    glimpse = Glimpse(session, table)
    values = {"stock": table.pick("stock"), "in_stock": stock_flag(table)}
    if any(values.values()):
        return _long(table, {"series_id": series_columns(table, known_ids), "date": date_column(glimpse)} | values)
    sheet = _from_sheet(glimpse, "stock", known_ids)
    if sheet is None:
        raise table.lacks("stock", "`stock` or `in_stock`")
    with as_input_errors(table.label):
        (cells,) = session.rows("layouts/only_flags", relation=sheet.table.relation)
    if cells["flags"]:
        sheet.columns["in_stock"] = sheet.columns.pop("stock")
    return sheet


def series(
    session: Session, table: UserTable, spec: SeriesSource, known_ids: list[list[str]], keys: list[str]
) -> Mapping:
    """`keys` are the columns that totals need, if this table has them."""
    weight = [table.require(spec.weight, "series.weight")] if spec.weight else table.pick("weight")
    columns = {"series_id": series_columns(table, known_ids), "weight": weight}
    if spec.attributes is None:
        with as_input_errors(table.label):
            (values,) = session.rows("layouts/distinct_counts", relation=table.relation, columns=table.types)
        # A column of names or barcodes is no breakdown.
        names = [name for name in table.others(used(columns)) if values[name] <= MAX_SLICE_VALUES]
    else:
        names = [table.require(name, "series.attributes") for name in spec.attributes]
    if not columns["series_id"]:
        raise table.lacks("series_id", "the series (product, store or both)")
    columns |= {f"slice:{name}": [name] for name in names}
    return Mapping(table, columns | {f"key:{name}": [column] for name in keys if (column := table.find(name))})
