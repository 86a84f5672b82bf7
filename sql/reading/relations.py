"""Users' tables once they have our names and types, and how several become one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..calendar.spec import Grain
from ..errors import InputError
from ..layouts.columns import OUTCOMES
from ..layouts.mapping import Mapping
from ..parsing.table_parser import TableParser
from ..session import Session, as_input_errors


@dataclass(frozen=True)
class Relation:
    name: str
    label: str
    types: dict[str, str]
    dated: bool
    """False if the user gave no dates, even once a constant `date` stands in for them."""
    grain: Grain | None = None
    """The period, where the dates spell it, as 2025-03 does."""
    zone: str | None = None
    """The zone that a data frame's dates came with."""

    @property
    def slices(self) -> list[str]:
        return [column for column in self.types if column.startswith("slice:")]


def _relation(session: Session, name: str, label: str) -> Relation:
    types = session.types(name)
    return Relation(name, label, types, "date" in types)


def union(session: Session, names: list[str], labels: list[str]) -> Relation:
    labels = list(dict.fromkeys(labels))
    label = labels[0] + (f" (and {len(labels) - 1} more)" if len(labels) > 1 else "")
    if len(names) == 1:
        return _relation(session, names[0], label)
    integers = {session.types(name).get("date", "none") == "BIGINT" for name in names}
    if len(integers) > 1:
        raise InputError(f"{label}: some periods are dates and some are integers. Use one kind in all files.")
    with as_input_errors(label):
        return _relation(session, session.define("union", relations=names), label)


def completed(mapping: Mapping) -> Mapping:
    table = mapping.table
    if not mapping.columns["series_id"]:
        raise table.lacks("series_id", "the series (product, store or both)")
    for name in table.slices:
        if column := table.find(name):
            mapping.columns[f"slice:{name}"] = [column]
    return mapping


def combine(session: Session, mappings: list[Mapping]) -> Relation:
    parsers = [TableParser(session, [completed(mapping)]) for mapping in mappings]
    names = [parser.select(mapping) for parser, mapping in zip(parsers, mappings, strict=True)]
    return as_written(union(session, names, [mapping.table.label for mapping in mappings]), parsers)


def as_written(relation: Relation, parsers: list[TableParser]) -> Relation:
    """With the period and zone that all its tables' dates show."""
    grains, zones = {parser.grain for parser in parsers}, {parser.zone for parser in parsers}
    return replace(
        relation, grain=None if len(grains) > 1 else grains.pop(), zone=None if len(zones) > 1 else zones.pop()
    )


def as_outcomes(session: Session, relation: Relation, wanted: Sequence[str] = (), lines: bool = False) -> Relation:
    columns = [name for name in wanted or (*OUTCOMES, *relation.slices) if name in relation.types]
    name = session.define(
        "reading/outcomes",
        relation=relation.name,
        columns=columns,
        dated=relation.dated,
        echoes="echo" in relation.types,
        bucketed=lines and relation.types.get("date", "").startswith("TIMESTAMP"),
    )
    return replace(relation, name=name, types=session.types(name))
