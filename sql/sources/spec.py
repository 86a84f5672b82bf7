"""What users say about where a table is."""

import codecs
import os
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from ..environment import expanded
from ..section import Section
from .addresses import display_name

_CONNECTION = ("source", "driver", "options", "endpoint", "timeout")
_SOURCES_NAMED = 5


class Location(Section):
    source: Any = Field(default=None, repr=False)
    """A path or an address, a list of them, or a table in memory. It may hold a password: show `display_name`."""
    table: str | None = None
    query: str | None = None
    where: str | None = None
    encoding: str = "utf-8"
    driver: str | None = None
    options: dict[str, str | bool | int | float] = Field(default={}, repr=False)
    endpoint: str | None = Field(default=None, repr=False)
    timeout: float = Field(default=900, gt=0, le=7 * 24 * 3600)
    """The seconds for which a server may stay silent. A large query may take minutes to give its first row."""

    @property
    def sources(self) -> list[Any]:
        return list(self.source) if isinstance(self.source, list | tuple) else [self.source]

    @property
    def display_name(self) -> str | None:
        """Reports travel, so they hold no login, server, folder, query or filter."""
        if self.source is None:
            return self.table
        names = [
            display_name(os.fspath(source)) if isinstance(source, str | os.PathLike) else "in memory"
            for source in ([os.path.basename(self.driver)] if self.driver else self.sources)  # noqa: PTH119
        ]
        more = "…" if len(names) > _SOURCES_NAMED else None
        extras = [more, self.table, "a query" if self.query else None, "filtered" if self.where else None]
        return ", ".join(filter(None, [*names[:_SOURCES_NAMED], *extras]))

    def beside(self, other: "Location") -> Self:
        """With no source of its own, it takes the other's, and the means to reach it."""
        if other.source is None:
            return self
        if self.source is not None:
            # Or else the keys for a team's own store would be sent to Amazon's.
            borrows = other.endpoint and not self.endpoint
            return self.model_copy(update={"endpoint": other.endpoint}) if borrows else self
        unset = (name for name in _CONNECTION if name == "source" or name not in self.model_fields_set)
        return self.model_copy(update={name: getattr(other, name) for name in unset})

    def expanded_options(self, section: str) -> dict[str, Any]:
        return {
            name: expanded(value, f"{section}.options") if isinstance(value, str) else value
            for name, value in self.options.items()
        }

    @model_validator(mode="before")
    @classmethod
    def _driver_needs_no_address(cls, values: Any) -> Any:
        is_bare = isinstance(values, dict) and values.get("driver") and values.get("source") is None
        return values | {"source": ""} if is_bare else values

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
