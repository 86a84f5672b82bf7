"""Which table and which rows a request wants, for every kind of source."""

import datetime
from dataclasses import dataclass, replace

import duckdb
import pyarrow as pa

from ..errors import InputError, listed
from ..session import Session, Sql, as_input_errors, reason
from .names import FILE_MODEL, plain
from .protocol import Opened, SourceRequest

NOT_ONE_SELECT = "`query` must be a single SELECT, and `where` a single condition."
_ZONE_MARGIN = datetime.timedelta(days=2)
"""A server's midnight and the user's may lie over a day apart."""


@dataclass(frozen=True)
class DateBounds:
    column: str
    start: Sql | None
    stop: Sql | None


def date_bounds(request: SourceRequest, schema: pa.Schema) -> DateBounds | None:
    """The dates that a server need send. None unless exactly one column of real dates can be the target date."""
    first, last = request.needs.dates.get(request.section, (None, None))
    columns = [column for column in schema if plain(column.name) in request.hints.date]
    if not (first or last) or len(columns) != 1:
        return None
    if not (pa.types.is_date(columns[0].type) or pa.types.is_timestamp(columns[0].type)):
        return None
    start = Sql(f"'{first - _ZONE_MARGIN:%Y-%m-%d}'") if first else None
    stop = Sql(f"'{last + _ZONE_MARGIN:%Y-%m-%d}'") if last else None
    return DateBounds(columns[0].name, start, stop)


def table_among(names: list[str], request: SourceRequest, home: str) -> str:
    """The table that the settings name, or else the one named like their section, in any letter case."""
    wanted = request.spec.table or request.section
    found = [name for name in names if name.casefold() == wanted.casefold()]
    if wanted in found or len(found) == 1:
        return wanted if wanted in found else found[0]
    raise InputError(
        f"{home} has no table {wanted!r}. It has {listed(found or names, 20) or 'none'}. "
        f"Name one with `table` in [{request.section}]."
    )


def refuse_query(request: SourceRequest) -> None:
    if request.spec.query:
        raise InputError(f"`{request.section}.query` works on a database. For files and tables, use `where`.")


def require_one_select(session: Session, query: str) -> None:
    statements = session.connection.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise InputError(NOT_ONE_SELECT)


def named(session: Session, opened: Opened, model: str) -> Opened:
    if opened.cells is not None:
        others = opened.cells.select([name for name in opened.cells.column_names if name != FILE_MODEL])
        cells = others.append_column(FILE_MODEL, pa.repeat(model, len(others)))
        return replace(opened, relation=session.register(cells), cells=cells)
    with as_input_errors(opened.label):
        known = FILE_MODEL in session.types(opened.relation)
        relation = session.define("sources/named", relation=opened.relation, model=model, replace=known)
    return replace(opened, relation=relation)


def filtered(request: SourceRequest, opened: Opened) -> Opened:
    """With `where` applied by DuckDB."""
    if not request.spec.where:
        return opened
    session, where = request.session, Sql(request.spec.where)
    try:
        require_one_select(session, session.render("select", relation=opened.relation, where=where))
        return replace(opened, relation=session.define("select", relation=opened.relation, where=where), cells=None)
    except duckdb.Error as error:
        hint = " Its columns are text: use try_cast(column AS INTEGER)." if opened.separator else ""
        raise InputError(f"`{request.section}.where` fails on {opened.label}: {reason(error)}{hint}") from None
