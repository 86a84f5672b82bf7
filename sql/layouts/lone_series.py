"""Tables without a column that names the series."""

from dataclasses import replace

from ..errors import InputError
from ..session import Session, as_input_errors
from .mapping import LONE_SERIES, Mapping
from .table import UserTable


def varies(session: Session, table: UserTable, columns: list[str], within: list[str]) -> bool:
    with as_input_errors(table.label):
        return bool(columns and session.rows("layouts/varying", relation=table.relation, keys=within, columns=columns))


def identified(session: Session, mappings: list[Mapping]) -> list[Mapping]:
    """One table's mappings. It is a single series, unless an unread column may be the id."""
    first, table = mappings[0], mappings[0].table
    if first.series or first.of("series_id"):
        return mappings
    if (column := table.find("id")) and not {*first.unread} - {column}:
        return [replace(each, columns=each.columns | {"series_id": [column]}) for each in mappings]
    # Beside the actuals, a price or another input may change from date to date.
    within = [] if table.section == "forecasts" else first.of("date")
    if "series_id" not in table.spec.columns and varies(session, table, first.unread, within):
        error = table.lacks("series_id", "the series (product, store or both)")
        raise InputError(f"{error} If it holds only one series, set columns = {{ series_id = [] }}.")
    return [replace(each, series=LONE_SERIES) for each in mappings]
