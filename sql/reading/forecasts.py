"""Reads the tables of forecasts, whatever their layouts, into one relation."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...metrics.arguments import LEVEL_DECIMALS
from ...metrics.findings import Note
from ..errors import InputError, NothingToScore, listed
from ..layouts import LAYOUTS
from ..layouts.base import Layout
from ..layouts.columns import ALIASES, OUTCOMES
from ..layouts.mapping import LONE_SERIES, Mapping
from ..layouts.stacking import HEADER
from ..layouts.table import UserTable
from ..parsing.table_parser import TableParser
from ..session import Session, as_input_errors
from ..shapes import RowShape
from ..sources.names import plain
from ..sources.reader import SourceReader
from ..specs import Inputs
from .opening import open_tables
from .origins import settled, with_origin
from .relations import Relation, as_written, completed, union


@dataclass(frozen=True, kw_only=True)
class SentForecasts:
    """The forecasts in our names, with any actuals beside them, before horizons become dates."""

    relation: Relation
    mappings: list[Mapping]
    """One for each table."""
    layouts: list[str]
    level_sets: list[tuple[float, ...]]
    target: str | None
    notes: list[Note]

    @property
    def id_columns(self) -> list[str]:
        return self.mappings[-1].of("series_id")

    @property
    def unused_columns(self) -> list[str]:
        return self.mappings[-1].unread

    @property
    def is_one_series(self) -> bool:
        return all(mapping.series == LONE_SERIES for mapping in self.mappings)

    @property
    def has_series_as_columns(self) -> bool:
        return all(each.series not in (None, LONE_SERIES) or each.of("series_id") == [HEADER] for each in self.mappings)

    @property
    def has_steps(self) -> bool:
        """Whether some sheet has the columns F1, F2 and so on."""
        return any(mapping.is_sheet and mapping.of("horizon") for mapping in self.mappings)

    @property
    def dated_by_end(self) -> bool:
        return plain("target_end_date") in (plain(column) for each in self.mappings for column in each.of("date"))


def read_forecasts(sources: SourceReader, inputs: Inputs) -> SentForecasts:
    session = sources.session
    if inputs.forecasts.source is None or (isinstance(inputs.forecasts.source, list) and not inputs.forecasts.source):
        raise InputError("No forecasts were given. Name a file, or set `source` in [forecasts].")
    tables = open_tables(sources, inputs, inputs.forecasts, "forecasts")
    if not tables:
        raise InputError("The forecast files are all empty.")
    recognised = [found for table in tables if (found := _recognise(session, table))]
    if not recognised:
        raise NothingToScore(f"{tables[0].label} holds no forecasts. Check the source, and any `where`.")
    levels = (tuple(sorted(mapping.quantiles)) for _, mappings in recognised for mapping in mappings)
    level_sets = [*filter(None, dict.fromkeys(levels))]
    labels = [mappings[0].table.label for _, mappings in recognised]
    parsers = [TableParser(session, mappings) for _, mappings in recognised]
    by_layout: dict[Layout, list[str]] = defaultdict(list)
    for (layout, mappings), parser in zip(recognised, parsers, strict=True):
        rows = union(session, _selected(parser, mappings, level_sets), [mappings[0].table.label])
        with as_input_errors(rows.label):
            by_layout[layout].append(with_origin(session, rows.name, mappings[0], parser.grain))

    firsts = [mappings[0] for _, mappings in recognised]
    notes, refined = list(dict.fromkeys(note for mapping in firsts for note in mapping.notes)), []
    for layout, names in by_layout.items():
        together = union(session, names, labels)
        with as_input_errors(together.label):
            name, remarks = layout.refine(session, together.name)
        refined.append(name)
        notes += remarks
    relation = as_written(union(session, refined, labels), parsers)
    with as_input_errors(relation.label):
        return SentForecasts(
            relation=settled(session, relation),
            mappings=firsts,
            layouts=list(dict.fromkeys(layout.name for layout in by_layout)),
            level_sets=level_sets,
            target=_only_target(session, relation, firsts),
            notes=notes,
        )


def _recognise(session: Session, table: UserTable) -> tuple[Layout, list[Mapping]] | None:
    """None for a table without rows, whose columns show nothing."""
    for layout in LAYOUTS:
        if mappings := layout.mappings(session, table):
            return layout, completed(session, mappings)
    with as_input_errors(table.label):
        is_empty = not session.rows("layouts/first_rows", relation=table.relation, rows=1)
    if is_empty and table.find("series_id", *ALIASES["series_id"], *ALIASES["date"], *table.spec.theirs("series_id")):
        return None
    error = table.lacks("mean", "the forecast: `mean`, `point`, `pmf`, `samples`, or `value` with its level or id")
    if column := table.find("actual", "y"):
        raise InputError(
            f"{error} If {column!r} is the forecast, as sktime and darts name it, set columns = "
            f'{{ mean = "{column}" }}. If it holds only actuals, pass it as --actuals.'
        )
    raise error


def _selected(parser: TableParser, mappings: list[Mapping], level_sets: list[tuple[float, ...]]) -> list[str]:
    """A relation for each group of a table's mappings that are alike. Only the first one's actuals count."""
    alike = defaultdict(list)
    for place, mapping in enumerate(mappings):
        is_echo = place > 0 and bool(mapping.of(*OUTCOMES))
        fields = tuple(ours for ours, theirs in mapping.columns.items() if theirs)
        alike[is_echo, tuple(sorted(mapping.quantiles)), fields, bool(mapping.draws)].append(mapping)
    return [
        parser.select(group, level_sets.index(levels) if levels else None, is_echo=is_echo)
        for (is_echo, levels, *_), group in alike.items()
    ]


def _only_target(session: Session, relation: Relation, mappings: list[Mapping]) -> str | None:
    found: dict[str, list[str]] = {}
    for ours in (name for name in relation.types if name.partition(":")[0] == "target"):
        found[ours] = session.table("distinct", relation=relation.name, column=ours)["value"].to_pylist()
        if len(found[ours]) > 1:
            column = next(column for mapping in mappings for column in mapping.of(ours))
            # scoringutils calls the scale of the data itself natural.
            choice = "natural" if "natural" in found[ours] else found[ours][0]
            raise InputError(
                f"{relation.label} forecasts several targets: {listed(found[ours], 10)}. They are never pooled. "
                f"Choose one with `where` in [forecasts], as in where = \"{column} = '{choice}'\"."
            )
    return next(iter(found.get("target", [])), None)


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
