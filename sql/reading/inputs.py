"""Reads all of a user's inputs into relations with our names and types."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...metrics.findings import Note, NoteKind
from ..calendar.periods import DAY, grain_of, stamps_of, zone_of_labels
from ..errors import InputError, listed
from ..layouts import LAYOUTS, VOCABULARY, outcomes
from ..layouts.base import Layout, used
from ..layouts.columns import OUTCOMES
from ..layouts.mapping import Mapping
from ..layouts.native import VALUES
from ..layouts.spec import SeriesSource, TableSpec
from ..layouts.table import Table, plain
from ..parsing.table_parser import TableParser
from ..session import Session, as_input_errors
from ..sources import files
from ..sources.opening import Sources
from ..specs import Inputs
from .relations import Relation, as_outcomes, as_written, combine, completed, union

_STOCK = ("stock", "in_stock")
_SPREAD = re.compile(r"sd|std|stdev|stddev|sigma|var|(yhat)?(lower|upper)(bound)?|(lo|hi|p|q)\d+")


@dataclass
class Reading:
    """The inputs as the session sees them."""

    sources: Sources
    forecasts: Relation = field(init=False)
    actuals: Relation = field(init=False)
    stock: Relation | None = None
    series: Relation | None = None
    actuals_are_embedded: bool = False
    layouts: list[str] = field(default_factory=list)
    level_sets: list[tuple[float, ...]] = field(default_factory=list)
    """The levels of the `quantiles` lists, by their `level_set`."""
    unused_columns: list[str] = field(default_factory=list)
    id_columns: list[list[str]] = field(default_factory=list)
    """The forecasts' and the actuals' own id columns, by which later tables may name their series."""
    first_mappings: list[Mapping] = field(default_factory=list)
    """One for each table of forecasts."""
    target: str | None = None
    dated_by_end: bool = False
    notes: list[Note] = field(default_factory=list)

    @property
    def outcomes(self) -> dict[str, Relation]:
        return {"actuals": self.actuals} | ({"stock": self.stock} if self.stock else {})

    @property
    def meaning(self) -> str:
        """What the values in a row stand for, which a hash of the values alone would miss."""
        relations = (self.forecasts, self.actuals, self.stock, self.series)
        return repr(
            [self.level_sets, self.actuals_are_embedded, *(relation and [*relation.types] for relation in relations)]
        )


def read(session: Session, inputs: Inputs) -> Reading:
    reading = Reading(Sources(session, VOCABULARY, inputs.evaluation.slices))
    given = _read_forecasts(reading, inputs)
    _read_actuals(reading, inputs, given)
    reading.forecasts = _finish_forecasts(reading, inputs, given)
    if inputs.stock:
        tables = reading.sources.open(_beside(inputs.stock, inputs), "stock")
        mappings = [outcomes.stock(session, table, reading.id_columns) for table in tables]
        reading.stock = as_outcomes(session, combine(session, mappings))
    if inputs.series:
        tables = reading.sources.open(_beside(inputs.series, inputs), "series")
        reading.series = _read_series(reading, inputs.series, tables)
    found = [*reading.forecasts.slices, *reading.actuals.slices, *(reading.series.slices if reading.series else [])]
    if absent := [name for name in inputs.evaluation.slices if f"slice:{name}" not in found]:
        raise InputError(f"`slices` names {listed(absent)}, which is not a column of the forecasts or the actuals.")
    return reading


def _read_series(reading: Reading, spec: SeriesSource, tables: list[Table]) -> Relation:
    """It may be keyed by only some of the id columns, as a table of products is where series are per store."""
    session, ids = reading.sources.session, reading.id_columns
    if not tables:
        raise InputError("The files of series are all empty.")
    keys = {*map(plain, outcomes.series_columns(tables[0], ids) or filter(tables[0].find, ids[0]))}
    part = [column for column in ids[0] if plain(column) in keys]
    relation = combine(session, [outcomes.series(session, table, spec, [*ids, part]) for table in tables])
    if not 0 < len(part) == len(keys) < len(ids[0]):
        return relation
    wanted = [
        Mapping(
            each.table, {"series_id": each.of("series_id"), "part": [each.table.require(c, "series") for c in part]}
        )
        for each in reading.first_mappings
    ]
    name = session.define("reading/series_by_part", ids=combine(session, wanted).name, relation=relation.name)
    return replace(relation, name=name)


def _recognise(session: Session, table: Table) -> tuple[Layout, list[Mapping]]:
    for layout in LAYOUTS:
        if mappings := layout.mappings(session, table):
            return layout, [completed(mapping) for mapping in mappings]
    error = table.lacks("mean", "the forecast: `mean`, `point`, `pmf`, `samples`, or `value` with its level or id")
    raise InputError(f"{error} If it holds only actuals, pass it as --actuals.") if table.find("actual") else error


def _read_forecasts(reading: Reading, inputs: Inputs) -> Relation:
    session = reading.sources.session
    if inputs.forecasts.source is None or (isinstance(inputs.forecasts.source, list) and not inputs.forecasts.source):
        raise InputError("No forecasts were given. Name a file, or set `source` in [forecasts].")
    by_layout: dict[Layout, list[str]] = defaultdict(list)
    tables = reading.sources.open(inputs.forecasts, "forecasts")
    if not tables:
        raise InputError("The forecast files are all empty.")
    parsers = []
    for table in tables:
        layout, mappings = _recognise(session, table)
        parsers.append(parser := TableParser(session, mappings))
        for mapping in mappings:
            levels = tuple(sorted(mapping.quantiles))
            if levels and levels not in reading.level_sets:
                reading.level_sets.append(levels)
            by_layout[layout].append(parser.select(mapping, reading.level_sets.index(levels) if levels else None))
        reading.first_mappings.append(mappings[0])
        reading.id_columns = [mappings[0].columns["series_id"]]
        reading.dated_by_end |= "targetenddate" in map(plain, mappings[0].of("date"))
        if len(mappings) == 1 and mappings[0].table is table:
            reading.unused_columns = table.others([*used(mappings[0].columns), *mappings[0].quantiles.values()])

    unread = [name for name in reading.unused_columns if _SPREAD.fullmatch(plain(name))]
    last = reading.first_mappings[-1]
    if unread and not last.quantiles and last.of(*VALUES) == last.of("mean"):
        reading.notes.append(Note(kind=NoteKind.UNUSED_SPREAD, what=listed(unread), n=len(unread)))

    labels, refined = [table.label for table in tables], []
    for layout, names in by_layout.items():
        together = union(session, names, labels)
        with as_input_errors(together.label):
            name, notes = layout.refine(session, together.name)
        refined.append(name)
        reading.layouts.append(layout.name)
        reading.notes += notes
    given = as_written(union(session, refined, labels), parsers)
    if "target" in given.types:
        targets = session.table("distinct", relation=given.name, column="target")["value"].to_pylist()
        if len(targets) > 1:
            raise InputError(
                f"{given.label} forecasts several targets: {listed(targets, 10)}. They are never pooled. "
                f"Choose one with `where` in [forecasts], as in where = \"target = '{targets[0]}'\"."
            )
        reading.target = targets[0] if targets else None
    return given


def _lone_path(source: object) -> Path | None:
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def _beside(spec: TableSpec, inputs: Inputs) -> TableSpec:
    """A table with no source of its own is looked for in the actuals' or the forecasts' file."""
    others = (spec.source, inputs.actuals.source, inputs.forecasts.source)
    return spec.model_copy(update={"source": next(source for source in others if source is not None)})


def _actuals_source(reading: Reading, inputs: Inputs, given: Relation) -> object:
    """Where the actuals are. None if they are a column of the forecasts."""
    spec, home = inputs.actuals, _lone_path(inputs.forecasts.source)
    if spec.source is not None:
        return spec.source
    kind = files.kind_of(home) if home and home.is_file() else None
    if home and (spec.table or spec.query):
        return home
    if home and kind in ("database", "sheet") and "actuals" in map(plain, reading.sources.table_names(home)):
        return home
    if "actual" in given.types:
        return None
    if home and home.is_dir():
        folder = (home.parent if home.name == "model-output" else home) / "target-data"
        found = files.find_files(folder) if folder.is_dir() else []
        for choices in ([path for path in found if path.stem == "time-series"], found):
            if len(choices) == 1:
                return choices[0]
    if kind == "database":
        return home
    raise InputError(
        f"{given.label} has no `actual` column, and no actuals were given. "
        "Pass --actuals, or set `source` in [actuals]."
    )


def _read_actuals(reading: Reading, inputs: Inputs, given: Relation) -> None:
    session = reading.sources.session
    source = _actuals_source(reading, inputs, given)
    if source is None:
        if inputs.actuals.transactions:
            raise InputError("`transactions` needs actuals of their own. Set `source` in [actuals].")
        reading.actuals, reading.actuals_are_embedded = given, True
        return
    tables = reading.sources.open(inputs.actuals.model_copy(update={"source": source}), "actuals")
    if not tables:
        raise InputError("The files of actuals are all empty.")
    mappings = [outcomes.actuals(session, table, reading.id_columns, reading.target) for table in tables]
    reading.id_columns.append(mappings[0].columns["series_id"])
    reading.actuals = as_outcomes(session, combine(session, mappings), lines=inputs.actuals.transactions)


def _step(reading: Reading, inputs: Inputs, given: Relation) -> tuple[str, int | None]:
    """The period that horizons count in, and for weeks the weekday that dates the actuals."""
    evaluation, actuals = inputs.evaluation, reading.actuals
    grain, anchor = None, None
    if actuals.dated and not inputs.actuals.transactions:
        dates = reading.sources.session.table("distinct", relation=actuals.name, column="date")["value"]
        stamps = stamps_of(dates, zone_of_labels(dates, evaluation.timezone or "UTC"))
        grain = "integer" if str(dates.type) == "int64" else actuals.grain or grain_of(stamps)
        anchor = int(stamps[0] // DAY % 7) if grain == "week" else None
    if step := evaluation.period or ("week" if evaluation.period_label and grain != "month" else grain):
        return step, anchor
    raise InputError(f'{given.label} gives horizons and no dates. Set `period` in [evaluation], such as "week".')


def _finish_forecasts(reading: Reading, inputs: Inputs, given: Relation) -> Relation:
    session = reading.sources.session
    step, anchor = _step(reading, inputs, given) if "horizon" in given.types else (None, None)
    origin = None if "origin" in given.types else inputs.forecasts.origin
    if step and (step == "integer") != (isinstance(origin, int) or given.types.get("origin") == "BIGINT"):
        raise InputError(f"{given.label}: the origin and the actuals' periods must both be dates, or both integers.")
    with as_input_errors(given.label):
        parts = {"columns": given.types, "origin": origin, "step": step, "anchor": anchor}
        dated = session.define("reading/dated", stored=False, relation=given.name, **parts)
        types = session.types(dated)
        relation = replace(given, name=dated, types=types, dated="date" in types)
        if reading.actuals_are_embedded:
            reading.actuals = as_outcomes(session, relation, OUTCOMES)
        elif not inputs.stock and not {*_STOCK} & {*reading.actuals.types} and {*_STOCK} & {*types}:
            reading.stock = as_outcomes(session, relation, _STOCK)
        name = session.define("reading/forecasts", relation=dated, columns=types, slices=relation.slices)
    return replace(relation, name=name, types=session.types(name))
