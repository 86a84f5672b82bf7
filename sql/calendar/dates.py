"""The distinct dates of one side of the data."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.caching import cached_property
from ...metrics.kernels.compiled import Ints
from ..reading.relations import Relation
from .periods import WEEKDAYS
from .stamps import stamps_of
from .steps import DAY


@dataclass(frozen=True)
class Dates:
    """The distinct values of one relation's `date` or `origin`."""

    relation: Relation
    values: pa.ChunkedArray
    zone: str

    @cached_property
    def stamps(self) -> Ints:
        return np.unique(stamps_of(pc.unique(self.values).drop_null(), self.zone))

    @property
    def stamp_of_each(self) -> Ints:
        """One for each of the values, in their order."""
        return stamps_of(self.values, self.zone)

    @property
    def are_integers(self) -> bool:
        return bool(pa.types.is_integer(self.values.type))

    @property
    def zoned(self) -> bool:
        return getattr(self.values.type, "tz", None) is not None

    @property
    def weekdays(self) -> str:
        return ", ".join(WEEKDAYS[day] + "s" for day in np.unique(self.stamps // DAY % 7))

    @property
    def examples(self) -> str:
        """For a message."""
        unit = "m" if (self.stamps % DAY).any() else "D"
        return ", ".join(self.stamps[:3].astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(str))
