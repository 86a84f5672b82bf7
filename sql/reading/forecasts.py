"""Reads the tables of forecasts, whatever their layouts, into one relation."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from ...metrics.arguments import LEVEL_DECIMALS
from ...metrics.findings import Note, NoteKind
from ..errors import InputError, listed
from ..layouts import LAYOUTS
from ..layouts.base import Layout, used
from ..layouts.mapping import Mapping
from ..layouts.native import VALUES
from ..layouts.table import Table
from ..parsing.table_parser import TableParser
from ..session import Session, as_input_errors
from ..shapes import RowShape
from ..sources.names import plain
from ..sources.reader import SourceReader
from ..specs import Inputs
from .opening import open_tables
from .relations import Relation, as_written, completed, union

_SPREAD = re.compile(r"sd|std|stdev|stddev|sigma|var|(yhat)?(lower|upper)(bound)?|(lo|hi|p|q)\d+")


@dataclass(frozen=True, kw_only=True)
class SentForecasts:
    """The forecasts in our names, with any actuals beside them, before horizons become dates."""

    relation: Relation
    mappings: list[Mapping]
    """One for each table."""
    layouts: list[str]
    level_sets: list[tuple[float, ...]]
    unused_columns: list[str]
    target: str | None
    notes: list[Note]

    @property
    def id_columns(self) -> list[str]:
        return self.mappings[-1].of("series_id")

    @property
    def dated_by_end(self) -> bool:
        return any(plain(column) == "targetenddate" for mapping in self.mappings for column in mapping.of("date"))


def read_forecasts(sources: SourceReader, inputs: Inputs) -> SentForecasts:
    session = sources.session
    if inputs.forecasts.source is None or (isinstance(inputs.forecasts.source, list) and not inputs.forecasts.source):
        raise InputError("No forecasts were given. Name a file, or set `source` in [forecasts].")
    tables = open_tables(sources, inputs, inputs.forecasts, "forecasts")
    if not tables:
        raise InputError("The forecast files are all empty.")
    by_layout: dict[Layout, list[str]] = defaultdict(list)
    parsers, firsts, unused = [], [], []
    level_sets: list[tuple[float, ...]] = []
    for table in tables:
        layout, mappings = _recognise(session, table)
        parsers.append(parser := TableParser(session, mappings))
        for mapping in mappings:
            levels = tuple(sorted(mapping.quantiles))
            if levels and levels not in level_sets:
                level_sets.append(levels)
            by_layout[layout].append(parser.select(mapping, level_sets.index(levels) if levels else None))
        firsts.append(mappings[0])
        if len(mappings) == 1 and mappings[0].table is table:
            unused = table.others([*used(mappings[0].columns), *mappings[0].quantiles.values()])

    notes = []
    unread = [name for name in unused if _SPREAD.fullmatch(plain(name))]
    if unread and not firsts[-1].quantiles and firsts[-1].of(*VALUES) == firsts[-1].of("mean"):
        notes.append(Note(kind=NoteKind.UNUSED_SPREAD, what=listed(unread), n=len(unread)))

    labels, refined = [table.label for table in tables], []
    for layout, names in by_layout.items():
        together = union(session, names, labels)
        with as_input_errors(together.label):
            name, found = layout.refine(session, together.name)
        refined.append(name)
        notes += found
    relation = as_written(union(session, refined, labels), parsers)
    return SentForecasts(
        relation=relation,
        mappings=firsts,
        layouts=[layout.name for layout in by_layout],
        level_sets=level_sets,
        unused_columns=unused,
        target=_only_target(session, relation),
        notes=notes,
    )


def _recognise(session: Session, table: Table) -> tuple[Layout, list[Mapping]]:
    for layout in LAYOUTS:
        if mappings := layout.mappings(session, table):
            return layout, [completed(mapping) for mapping in mappings]
    error = table.lacks("mean", "the forecast: `mean`, `point`, `pmf`, `samples`, or `value` with its level or id")
    raise InputError(f"{error} If it holds only actuals, pass it as --actuals.") if table.find("actual") else error


def _only_target(session: Session, relation: Relation) -> str | None:
    if "target" not in relation.types:
        return None
    targets: list[str] = session.table("distinct", relation=relation.name, column="target")["value"].to_pylist()
    if len(targets) > 1:
        raise InputError(
            f"{relation.label} forecasts several targets: {listed(targets, 10)}. They are never pooled. "
            f"Choose one with `where` in [forecasts], as in where = \"target = '{targets[0]}'\"."
        )
    return targets[0] if targets else None


def shaped(session: Session, dated: Relation) -> Relation:
    """The one table that every layout maps to, in which each row says how it holds its forecast."""
    with as_input_errors(dated.label):
        name = session.define(
            "reading/forecasts",
            relation=dated.name,
            columns=dated.types,
            slices=dated.slices,
            shapes={shape.name: session.bind(shape.value) for shape in RowShape},
            level_decimals=LEVEL_DECIMALS,
        )
    return replace(dated, name=name, types=session.types(name))
