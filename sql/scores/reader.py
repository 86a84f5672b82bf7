"""The one reader of scores. Every report asks it for sums, series and single forecasts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.catalog import Catalog, Metric, Sum
from ...metrics.findings import ALL, Count, CountKind, Exclusion, Form, SalesCount
from ...metrics.kernels.compiled import Ints
from ...metrics.ranking.common_rows import Pattern
from ..session import Session
from .rows import RowSource, Span
from .tables import BASELINE, SURPRISES_KEPT, SumTable, column_names

SERIES_CLUSTERS = 4096
"""Series are hashed into this many clusters, which bounds the cost of a verdict."""
_KINDS: dict[str, CountKind] = {kind: kind for family in (Form, Exclusion, Count) for kind in family}


@dataclass(frozen=True)
class Counts:
    by_model: dict[str, Counter[CountKind]]
    sales: dict[SalesCount, float]


@dataclass(frozen=True, kw_only=True)
class SurpriseRow:
    model: str
    kind: Literal["impossible", "unlikely", "missed"]
    series_id: str
    period: int
    horizon: int | None
    actual: float
    mean: float
    median: float
    rps: float
    cross_entropy: float


@dataclass(frozen=True, kw_only=True)
class SeriesCost:
    series_id: str
    n: float
    actual: float
    mean: float
    cost: float
    total: float
    """The cost of all series."""


@dataclass(frozen=True, kw_only=True)
class ScoreReader:
    """Tables of sums in a session, seen through a window of periods."""

    session: Session
    catalog: Catalog
    tables: Mapping[SumTable, str]
    by_series: str
    """It holds the window that the reader was opened with, whatever `between` says."""
    source: RowSource
    first: int
    last: int
    lacking: Collection[str] = ()
    """The sums that some dates were scored without."""

    def between(self, first: int, last: int) -> "ScoreReader":
        return replace(self, first=first, last=last)

    def ask(self, query: str, patterns: Sequence[Pattern] = (), **parts: object) -> pa.Table:
        """Run a query of `scores/`. It sees each table by name, `by_series`, `patterns`, `first` and `last`."""
        keys = np.array([pattern.key for pattern in patterns], np.int64)
        self.session.register(pa.table({"pattern": keys}), "patterns")
        tables = {table.value: name for table, name in self.tables.items()} | {"by_series": self.by_series}
        return self.session.table(f"scores/{query}", **tables, first=self.first, last=self.last, all=ALL, **parts)

    def counts(self) -> Counts:
        counts = Counts(defaultdict(Counter), dict.fromkeys(SalesCount, 0))
        for row in self.ask("counts").to_pylist():
            n = int(row["n"]) if row["n"].is_integer() else row["n"]
            if row["kind"] in _KINDS:
                counts.by_model[row["model"]][_KINDS[row["kind"]]] = n
            else:
                counts.sales[SalesCount(row["kind"])] += n
        return counts

    def periods_with(self, kind: CountKind) -> Ints:
        """The periods in which this kind of count occurs, in order."""
        return np.asarray(self.ask("periods", kind=str(kind))["period"])

    def patterns(self) -> list[Pattern]:
        return [
            Pattern(**row | {"models": frozenset(row["models"]) - {BASELINE}}, has_baseline=BASELINE in row["models"])
            for row in self.ask("patterns").to_pylist()
        ]

    def sums(
        self,
        sums: Sequence[Sum],
        patterns: Sequence[Pattern],
        models: Sequence[str],
        *,
        by: Sequence[str] = (),
        table: SumTable = SumTable.TOTALS,
    ) -> pa.Table:
        """Sums for each model, each segment and all of them, and each value of the `by` columns."""
        columns = list(dict.fromkeys(column_names(sums)))
        return self.ask("sums", patterns, relation=self.tables[table], models=models, by=by, columns=columns)

    def series_clusters(self, metric: Metric, patterns: Sequence[Pattern], models: Sequence[str]) -> pa.Table:
        """The metric's sums for each model, each segment and all of them, and each `cluster` of series."""
        columns = column_names(metric.sums)
        return self.ask("clusters", patterns, models=models, columns=columns, clusters=SERIES_CLUSTERS)

    def period_clusters(self, metric: Metric, patterns: Sequence[Pattern], models: Sequence[str]) -> pa.Table:
        """The same for each `period`."""
        return self.sums(metric.sums, patterns, models, by=["period"])

    def costliest(self, loss: Sum, patterns: Sequence[Pattern], model: str, limit: int) -> list[SeriesCost]:
        rows = self.ask("costliest", patterns, model=model, loss=loss.name, limit=limit)
        return [SeriesCost(**row) for row in rows.to_pylist()]

    def surprises(self, models: Sequence[str]) -> list[SurpriseRow]:
        return [SurpriseRow(**row) for row in self.ask("surprises", models=models, limit=SURPRISES_KEPT).to_pylist()]

    def rows(self, spans: Sequence[Span] | None = None) -> Iterator[pa.Table]:
        """The window's scored forecasts within any of the spans, or all of them, in pieces and in no order."""
        for piece in self.source.rows(spans):
            period = piece["period"]
            yield piece.filter(pc.and_(pc.greater_equal(period, self.first), pc.less_equal(period, self.last)))
