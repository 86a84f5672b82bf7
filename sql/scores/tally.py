"""The additive tables behind a report, and the questions that a report asks of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...metrics.catalog import INTERVALS
from ...metrics.kernels.compiled import Ints
from ...metrics.kernels.sums import PIT_SUMS, SCORE_SUMS
from ..session import Row, Session
from .spool import Spool

BASELINE = ""
"""The `model` of the built-in baseline, and of counts that belong to no model. No user's is empty."""
RATE, SOLD_OUT = "__rate", "__sold_out"
SURPRISES_KEPT = 6
SERIES_CLUSTERS = 4096
"""Series are hashed into this many clusters, which bounds the cost of a verdict."""

_SLICE_SUMS = (*SCORE_SUMS, "wis")
_TOTAL_SUMS = (
    *_SLICE_SUMS,
    *("rate", "best_mae", "best_mrps", "best_cross_entropy", "finite_n", "finite_cross_entropy"),
    *("covered", "covered_in_stock", "expected_cover", "pinball", *(f"inside_{percent}" for percent in INTERVALS)),
    *("weighted_n", "weighted_actual", "weighted_mean", "weighted_rps"),
    *PIT_SUMS,
)
SUMS = {"totals": _TOTAL_SUMS, "slices": _SLICE_SUMS}


def _schema(integers: Sequence[str], texts: Sequence[str], numbers: Sequence[str]) -> pa.Schema:
    kinds = ((integers, pa.int64()), (texts, pa.dictionary(pa.int32(), pa.string())), (numbers, pa.float64()))
    return pa.schema([(name, kind) for names, kind in kinds for name in names])


SCHEMAS = {
    "totals": _schema(["period", "horizon", "pattern"], ["segment", "model"], _TOTAL_SUMS),
    "slices": _schema(["period", "pattern"], ["dimension", "value", "segment", "model"], _SLICE_SUMS),
    "counts": _schema(["period"], ["model", "kind"], ["n"]),
    "surprises": _schema(
        ["period", "horizon"],
        ["model", "kind", "series_id"],
        ["size", "actual", "mean", "median", "rps", "cross_entropy"],
    ),
    "series": _schema(
        ["series", "pattern"],
        ["segment", "model"],
        ["n", "actual", "whole_actuals", "mean", "rps", "cross_entropy", "wis"],
    ),
}
STORED_SUMS = ("totals", "slices", "counts", "surprises")
STORED = (
    *("model", "series_id", "origin", "date", "horizon", "segment", "actual", "mean", "median", "low", "high"),
    *("rps", "cross_entropy", "wis", "weight", "period", "pattern"),
)
"""The columns of the stored scores."""


def pattern_bits(models: Sequence[str]) -> Ints:
    """A set of models is known by the XOR of these, whatever other models there are."""
    digests = (hashlib.blake2b(model.encode(), digest_size=8).digest() for model in models)
    return np.frombuffer(b"".join(digests), "<i8")


@dataclass(frozen=True)
class Tally:
    """Relations of sums in a session, seen through a window of periods."""

    session: Session
    relations: dict[str, str]
    first: int
    last: int

    @classmethod
    def of_spools(cls, session: Session, spools: dict[str, Spool], series: pa.Table, first: int, last: int) -> "Tally":
        """`spools` holds each table of SCHEMAS, and `series` the ids and any weights, by code."""
        relations = {name: session.register(spool) for name, spool in spools.items()}
        names = session.register(series.append_column("series", pa.array(np.arange(len(series)))))
        session.run("keep_join_order")
        relations["by_series"] = session.define(
            "tally/named_series", sums=relations["series"], names=names, columns=series.column_names
        )
        return cls(session, relations, first, last)

    def between(self, first: int, last: int) -> "Tally":
        return replace(self, first=first, last=last)

    def _ask(self, query: str, patterns: Sequence[int] = (), **parts: object) -> pa.Table:
        self.session.register(pa.table({"pattern": np.array(patterns, np.int64)}), "patterns")
        return self.session.table(f"tally/{query}", **self.relations, first=self.first, last=self.last, **parts)

    def counts(self) -> list[Row]:
        rows: list[Row] = self._ask("counts").to_pylist()
        return rows

    def periods_with(self, kind: str) -> Ints:
        """The periods in which this kind of count occurs, in order."""
        return np.asarray(self._ask("periods", kind=kind)["period"])

    def patterns(self) -> list[Row]:
        """Each set of models that forecast the same cases: its `pattern`, `models` and number of cases."""
        rows: list[Row] = self._ask("patterns").to_pylist()
        return rows

    def sums(
        self,
        table: str,
        patterns: Sequence[int],
        models: Sequence[str],
        by: Sequence[str] = (),
        columns: Sequence[str] | None = None,
    ) -> pa.Table:
        """Sums for each model, each segment and all of them, and each value of the `by` columns."""
        relation = self.relations[table]
        return self._ask("sums", patterns, relation=relation, models=models, by=by, columns=columns or SUMS[table])

    def series_clusters(self, patterns: Sequence[int], models: Sequence[str], loss: str, count: str) -> pa.Table:
        return self._ask("clusters", patterns, models=models, loss=loss, count=count, clusters=SERIES_CLUSTERS)

    def costliest(self, patterns: Sequence[int], model: str, loss: str, limit: int) -> list[Row]:
        rows: list[Row] = self._ask("costliest", patterns, model=model, loss=loss, limit=limit).to_pylist()
        return rows

    def surprises(self, models: Sequence[str]) -> list[Row]:
        rows: list[Row] = self._ask("surprises", models=models, limit=SURPRISES_KEPT).to_pylist()
        return rows
