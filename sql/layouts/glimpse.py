"""A look at the first rows of a table, where names alone leave its columns open."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.caching import cached_property
from ...metrics.kernels.compiled import Floats
from ..session import Session, as_input_errors
from .table import UserTable, is_number, is_text

_ROWS = 1000
_ANY_NUMBER = r"^[-+−]?[\d.,'’\pZ]*\d\.?([eE][-+]?\d+)?$"
_PLAIN_NUMBER = r"^-?\d+(\.\d*)?([eE][-+]?\d+)?$"


class Glimpse:
    def __init__(self, session: Session, table: UserTable) -> None:
        self.session, self.table = session, table

    @cached_property
    def _head(self) -> pa.Table:
        table = self.table
        if table.cells is not None:
            return table.cells.slice(0, _ROWS)
        with as_input_errors(table.label):
            return self.session.table("layouts/first_rows", relation=table.relation, rows=_ROWS)

    def texts(self, column: str) -> pa.ChunkedArray:
        return self._head[column].cast(pa.string())

    def holds_numbers(self, column: str) -> bool:
        kind = self.table.types[column]
        if not is_text(kind):
            return is_number(kind) and kind != "BOOLEAN"
        if pc.any(pc.match_substring_regex(self.texts(column), _ANY_NUMBER)).as_py():
            return True
        # A model may have forecast only the later rows.
        if len(self._head) < _ROWS or len(pc.unique(self.texts(column).drop_null())) > 1:
            return False
        with as_input_errors(self.table.label):
            return bool(self.session.rows("layouts/has_number", relation=self.table.relation, column=column))

    def holds_flags_or_nothing(self, column: str) -> bool:
        if not is_text(self.table.types[column]):
            return self.table.types[column] == "BOOLEAN"
        return {*pc.utf8_lower(pc.unique(self.texts(column).drop_null())).to_pylist()} <= {"true", "false"}

    def numbers(self, column: str) -> Floats:
        """NaN for what is not plainly a number."""
        values = self._head[column]
        if is_text(self.table.types[column]):
            texts = pc.replace_substring(self.texts(column), ",", ".")
            values = pc.if_else(pc.match_substring_regex(texts, _PLAIN_NUMBER), texts, None)
        return np.asarray(values.cast(pa.float64(), safe=False), dtype=np.float64)

    def share_rising(self, columns: list[str]) -> float:
        """Of the steps from each column to the next that are not ties."""
        pairs = [(self.numbers(one), self.numbers(other)) for one, other in itertools.pairwise(columns)]
        rises, falls = (sum(int(test(*pair).sum()) for pair in pairs) for test in (np.less, np.greater))
        return rises / (rises + falls) if falls else 1.0
