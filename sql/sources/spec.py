"""What users say about where a table is."""

import codecs
from typing import Any, Self

from pydantic import field_validator, model_validator

from ..section import Section


class Location(Section):
    source: Any = None
    """A path, a list of paths, or a table in memory."""
    table: str | None = None
    query: str | None = None
    where: str | None = None
    encoding: str = "utf-8"

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding; try 'utf-8', 'cp1252' or 'utf-16'") from None

    @model_validator(mode="after")
    def _table_or_query(self) -> Self:
        if self.table and self.query:
            raise ValueError("give table or query, not both")
        return self
