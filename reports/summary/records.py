"""What every record of a summary is built from."""

import functools
import math
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    model_serializer,
)

Date = str | int | None
"""An ISO date or time, an integer period, or None where the data has no dates."""


def _written(value: float) -> float | str | None:
    return value if math.isfinite(value) else None if math.isnan(value) else str(value)


Number = Annotated[
    float | int,
    BeforeValidator(lambda value: math.nan if value is None else value),
    PlainSerializer(_written, return_type=Any, when_used="json"),
]
"""NaN where it is undefined. JSON has null for that, and "inf" for infinity."""
IF_SET = Field(exclude_if=lambda value: value is None or value is False)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


class Measured(Record):
    """A record that also has a field for each of some metrics, read as `row["mrps"]`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Number]

    def __getitem__(self, metric: str) -> float:
        return self.__pydantic_extra__.get(metric, math.nan)

    def __contains__(self, metric: str) -> bool:
        return metric in self.__pydantic_extra__

    @model_serializer(mode="wrap")
    def _metrics_after_count(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        written: dict[str, Any] = write(self)
        for name in _fields_after_count(type(self)):
            if name in written:
                written[name] = written.pop(name)
        return written


@functools.cache
def _fields_after_count(record: type[Measured]) -> list[str]:
    own = list(record.model_fields)
    return own[own.index("n") + 1 :] if "n" in own else []
