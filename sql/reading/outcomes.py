"""Finds and reads the actuals, the stock and the series' attributes."""

from dataclasses import replace

from ..errors import InputError
from ..layouts import outcomes
from ..layouts.mapping import Mapping
from ..layouts.spec import ActualsSource, TableSpec
from ..layouts.table import Table
from ..session import Session, as_input_errors
from ..sources.names import plain
from ..sources.reader import SourceReader
from ..specs import Inputs
from .forecasts import SentForecasts
from .opening import open_tables
from .relations import Relation, as_outcomes, combine

IdColumns = list[list[str]]
"""The forecasts' and the actuals' own id columns, by which later tables may name their series."""
_STOCK = ("stock", "in_stock")


def read_actuals(sources: SourceReader, inputs: Inputs, sent: SentForecasts) -> tuple[Relation | None, IdColumns]:
    """No relation if the actuals are a column of the forecasts."""
    session, ids = sources.session, [sent.id_columns]
    spec = _actuals_spec(sources, inputs, sent.relation)
    if spec is None:
        if inputs.actuals.transactions:
            raise InputError("`transactions` needs actuals of their own. Set `source` in [actuals].")
        return None, ids
    tables = _open_beside(sources, inputs, spec, "actuals")
    mappings = [outcomes.actuals(session, table, ids, sent.target) for table in tables]
    relation = as_outcomes(session, combine(session, mappings), lines=inputs.actuals.transactions)
    return relation, [*ids, mappings[0].of("series_id")]


def read_stock(sources: SourceReader, inputs: Inputs, ids: IdColumns) -> Relation | None:
    if not inputs.stock:
        return None
    session = sources.session
    mappings = [outcomes.stock(session, table, ids) for table in _open_beside(sources, inputs, inputs.stock, "stock")]
    return as_outcomes(session, combine(session, mappings))


def stock_among(session: Session, forecasts: Relation, actuals: Relation) -> Relation | None:
    """The stock that came with the forecasts, unless the actuals have their own."""
    if {*_STOCK} & {*actuals.types} or not {*_STOCK} & {*forecasts.types}:
        return None
    with as_input_errors(forecasts.label):
        return as_outcomes(session, forecasts, _STOCK)


def read_series(sources: SourceReader, inputs: Inputs, sent: SentForecasts, ids: IdColumns) -> Relation | None:
    """It may be keyed by only some of the id columns, as a table of products is where series are per store."""
    if not inputs.series:
        return None
    session, tables = sources.session, _open_beside(sources, inputs, inputs.series, "series")
    keys = {*map(plain, outcomes.series_columns(tables[0], ids) or filter(tables[0].find, ids[0]))}
    part = [column for column in ids[0] if plain(column) in keys]
    relation = combine(session, [outcomes.series(session, table, inputs.series, [*ids, part]) for table in tables])
    if not 0 < len(part) == len(keys) < len(ids[0]):
        return relation
    wanted = [
        Mapping(
            each.table, {"series_id": each.of("series_id"), "part": [each.table.require(c, "series") for c in part]}
        )
        for each in sent.mappings
    ]
    name = session.define("reading/series_by_part", ids=combine(session, wanted).name, relation=relation.name)
    return replace(relation, name=name)


def _open_beside(sources: SourceReader, inputs: Inputs, spec: TableSpec, section: str) -> list[Table]:
    """A table with no source of its own is looked for where the actuals or the forecasts are."""
    tables = open_tables(sources, inputs, spec.beside(inputs.actuals).beside(inputs.forecasts), section)
    if not tables:
        raise InputError(f"The files of {section} are all empty.")
    return tables


def _actuals_spec(sources: SourceReader, inputs: Inputs, sent: Relation) -> ActualsSource | None:
    """Where the actuals are. None if they are a column of the forecasts."""
    spec, forecasts = inputs.actuals, inputs.forecasts
    if spec.source is not None:
        return spec
    tables = sources.tables_in(forecasts)
    if tables is not None and (spec.table or spec.query or "actuals" in map(plain, tables)):
        return spec
    if "actual" in sent.types:
        return None
    if hub := sources.hub_actuals(forecasts):
        return spec.beside(forecasts).model_copy(update={"source": hub})
    if sources.is_database(forecasts):
        return spec
    raise InputError(
        f"{sent.label} has no `actual` column, and no actuals were given. Pass --actuals, or set `source` in [actuals]."
    )
