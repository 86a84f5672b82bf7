"""Users' tables once they have our names and types, and how several become one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..calendar.spec import Grain
from ..errors import InputError
from ..layouts.columns import OUTCOMES
from ..layouts.lone_series import identified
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
    spans: bool = False
    """Whether they spell both of its ends, as 2025-03-04/2025-03-10 does."""
    zone: str | None = None
    """The zone that a data frame's dates came with."""

    @property
    def has_integer_periods(self) -> bool:
        return self.types.get("date") == "BIGINT"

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
    integers = {session.types(name).get("date") == "BIGINT" for name in names}
    if len(integers) > 1:
        raise InputError(f"{label}: some periods are dates and some are integers. Use one kind in all files.")
    with as_input_errors(label):
        return _relation(session, session.define("union", relations=names), label)


def completed(session: Session, mappings: list[Mapping]) -> list[Mapping]:
    """One table's mappings, with their series and slices."""
    table = mappings[0].table
    slices = {f"slice:{name}": [column] for name in table.slices if (column := table.find(name))}
    return [replace(each, columns=each.columns | slices) for each in identified(session, mappings)]


def combine(session: Session, mappings: list[Mapping]) -> Relation:
    """Each mapping is of another table."""
    tables = [completed(session, [mapping]) for mapping in mappings]
    parsers = [TableParser(session, each) for each in tables]
    names = [parser.select(each) for parser, each in zip(parsers, tables, strict=True)]
    return as_written(union(session, names, [mapping.table.label for mapping in mappings]), parsers)


def as_written(relation: Relation, parsers: list[TableParser]) -> Relation:
    """With the period and zone that all its tables' dates show."""
    grains, zones = {parser.grain for parser in parsers}, {parser.zone for parser in parsers}
    return replace(
        relation,
        grain=None if len(grains) > 1 else grains.pop(),
        spans=all(parser.spans for parser in parsers),
        zone=None if len(zones) > 1 else zones.pop(),
    )


def as_outcomes(
    session: Session, relation: Relation, wanted: Sequence[str] = (), bucket: int | None = None
) -> Relation:
    """Times are rounded down to `bucket` seconds, if given."""
    columns = [name for name in wanted or (*OUTCOMES, *relation.slices) if name in relation.types]
    name = session.define(
        "reading/outcomes",
        relation=relation.name,
        columns=columns,
        dated=relation.dated,
        echoes="echo" in relation.types,
        bucket=bucket if relation.types.get("date", "").startswith("TIMESTAMP") else None,
    )
    return replace(relation, name=name, types=session.types(name))
