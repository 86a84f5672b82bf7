"""Finds and reads the actuals, the stock and the series' attributes."""

import math
from dataclasses import replace

from ..calendar.fitting import QUARTER_HOUR
from ..calendar.steps import step_named
from ..errors import InputError
from ..layouts import outcomes
from ..layouts.lone_series import varies
from ..layouts.mapping import LONE_SERIES, Mapping
from ..layouts.spec import ActualsSource, TableSpec
from ..layouts.table import UserTable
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
    has_stock = inputs.stock is not None or bool({*_STOCK} & {*sent.relation.types})
    mappings = [outcomes.actuals(session, table, ids, sent.target, has_stock=has_stock) for table in tables]
    if sent.is_one_series:
        mappings = [_without_id(session, mapping) for mapping in mappings]
    # Sales lines have as many times as rows, and lose nothing in buckets that make up whole periods in every zone.
    step = step_named(inputs.evaluation.period or "")
    bucket = math.gcd(QUARTER_HOUR, step.seconds if step else 0) if inputs.actuals.transactions else None
    relation = as_outcomes(session, combine(session, mappings), bucket=bucket)
    return relation, [*ids, mappings[0].of("series_id")]


def _without_id(session: Session, mapping: Mapping) -> Mapping:
    """Forecasts that name no series are for the only one that there is."""
    table, ids = mapping.table, mapping.of("series_id")
    if varies(session, table, ids, within=[]):
        raise InputError(
            f"{table.label} has several series, but the forecasts have no column for the series. Add one, name it "
            'as in columns = { series_id = "..." }, or keep one series with `where` in [actuals].'
        )
    return replace(mapping, columns=mapping.columns | {"series_id": []}, series=LONE_SERIES) if ids else mapping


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
    """The series' attributes, and as `key:` columns whatever the totals need of them or of the ids."""
    session = sources.session
    wanted = list(dict.fromkeys(name for total in inputs.totals for name in total.columns))
    series = _read_attributes(sources, inputs, sent, ids, wanted)
    lacking = [name for name in wanted if not series or f"key:{name}" not in series.types]
    parts = [name for name in lacking if all(each.table.find(name) in each.of("series_id") for each in sent.mappings)]
    if not parts:
        return series
    keys = _beside_ids(session, sent, {f"key:{name}": [name] for name in parts})
    name = session.define("reading/with_keys", stored=True, keys=keys.name, series=series and series.name)
    return replace(series or keys, name=name, types=session.types(name))


def _beside_ids(session: Session, sent: SentForecasts, columns: dict[str, list[str]]) -> Relation:
    """The id of each row of the forecasts, with some of the columns that make it up."""
    mappings = []
    for each in sent.mappings:
        found = {ours: [each.table.require(name, "series") for name in theirs] for ours, theirs in columns.items()}
        mappings.append(Mapping(each.table, {"series_id": each.of("series_id")} | found))
    return combine(session, mappings)


def _read_attributes(
    sources: SourceReader, inputs: Inputs, sent: SentForecasts, ids: IdColumns, wanted: list[str]
) -> Relation | None:
    """They may be keyed by only some of the id columns, as a table of products is where series are per store."""
    if not inputs.series:
        return None
    session, tables = sources.session, _open_beside(sources, inputs, inputs.series, "series")
    keys = {*map(plain, outcomes.series_columns(tables[0], ids) or filter(tables[0].find, ids[0]))}
    part = [column for column in ids[0] if plain(column) in keys]
    relation = combine(
        session, [outcomes.series(session, table, inputs.series, [*ids, part], wanted) for table in tables]
    )
    if not 0 < len(part) == len(keys) < len(ids[0]):
        return relation
    parts = _beside_ids(session, sent, {"part": part})
    name = session.define("reading/series_by_part", ids=parts.name, relation=relation.name)
    return replace(relation, name=name)


def _open_beside(sources: SourceReader, inputs: Inputs, spec: TableSpec, section: str) -> list[UserTable]:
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
