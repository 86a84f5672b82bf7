"""Opens a source as the tables that layouts work on."""

from collections.abc import Collection
from pathlib import Path

from ..layouts.spec import TableSpec
from ..layouts.table import Table, plain
from ..session import Session, as_input_errors
from .protocol import Hints
from .reader import SourceReader
from .scope import Scope
from .spec import Location

_DATE_NAMES = ("date", "ds", "timestamp", "target_end_date", "target_date")


class Sources(SourceReader):
    def __init__(
        self, session: Session, vocabulary: Collection[str], slices: list[str], scope: Scope | None = None
    ) -> None:
        super().__init__(session, scope)
        self._slices, self._vocabulary = tuple(slices), vocabulary

    def open(self, spec: TableSpec, section: str) -> list[Table]:
        hints = Hints(
            header={*self._vocabulary, *map(plain, spec.theirs(*spec.columns))},
            date={*map(plain, spec.theirs("date") or _DATE_NAMES)},
        )
        tables = []
        for opened in self.read(spec, section, hints):
            with as_input_errors(opened.label):
                types = self.session.types(opened.relation)
            zones = dict(opened.zones)
            tables.append(
                Table(opened.relation, opened.label, section, spec, types, opened.separator, self._slices, zones)
            )
        return tables

    def table_names(self, path: Path) -> list[str]:
        return self.tables_in(Location(source=path)) or []
