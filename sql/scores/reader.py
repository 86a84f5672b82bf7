"""The one reader of scores. Every report asks it for sums, series and single forecasts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from ...metrics.catalog import Catalog, Metric, OriginSum, Sum
from ...metrics.catalog.metric import sums_of
from ...metrics.findings import ALL, Count, CountKind, Exclusion, Form, SalesCount
from ...metrics.kernels.compiled import Ints
from ...metrics.ranking.common_rows import Pattern
from ..session import Session
from .by_series import Dimensions
from .rows import RowSource, Span, within_periods
from .tables import BARE_BASELINE, BASELINE, HORIZON, SLICE, SumTable, column_names

SERIES_CLUSTERS = 4096
"""Series are hashed into this many clusters, which bounds the cost of a verdict."""
_KINDS: dict[str, CountKind] = {kind: kind for family in (Form, Exclusion, Count) for kind in family}


@dataclass(frozen=True)
class Counts:
    by_model: dict[str, Counter[CountKind]]
    sales: dict[SalesCount, float]


@dataclass(frozen=True, kw_only=True)
class ScoreReader:
    """Tables of sums in a session, seen through a window of periods."""

    session: Session
    catalog: Catalog
    tables: Mapping[SumTable, str]
    by_series: str
    by_origin: str
    """Both hold the window that the reader was opened with, whatever `between` says."""
    dimensions: Dimensions
    source: RowSource
    first: int
    last: int
    lacking: Collection[str] = ()
    """The sums that some dates were scored without."""
    _origins: dict[frozenset[int], str] = field(default_factory=dict)
    """For each set of patterns, the table of its scaled errors by series and origin."""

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
            Pattern(
                **row | {"models": frozenset(row["models"]) - {BASELINE, BARE_BASELINE}},
                has_baseline=BASELINE in row["models"],
            )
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
        relation = self.tables[table]
        if "horizon" in by:
            both = {"slices": self.tables[SumTable.SLICES], "totals": self.tables[SumTable.TOTALS]}
            relation = self.session.define("scores/horizons", stored=False, columns=columns, dimension=HORIZON, **both)
        found = self.ask("sums", patterns, relation=relation, models=models, by=by, columns=columns)
        scaled = [each.name for each in sums if isinstance(each, OriginSum) and each.name not in self.lacking]
        if not scaled or {"period", "horizon"}.intersection(by):
            return found
        dimensions = self.dimensions.all if table is SumTable.SLICES else [None]
        exact = [self._over_origins(patterns, models, by=name) for name in dimensions]
        return self.ask(
            "with_scaled",
            sums=self.session.register(found),
            exact=[self.session.register(each) for each in exact],
            labels=[name and name.removeprefix(SLICE) for name in dimensions],
            by=by,
            scaled=list(dict.fromkeys(scaled)),
        )

    def _over_origins(self, patterns: Sequence[Pattern], models: Sequence[str], *, by: str | None) -> pa.Table:
        """The totals of all `OriginSum`s for each model, each segment and all of them, and each `value` of `by`."""
        powers = {each.name: each.power for each in sums_of(self.catalog.values()) if isinstance(each, OriginSum)}
        keys = np.array([pattern.key for pattern in patterns], np.int64)
        define = partial(
            self.session.define,
            "scores/by_origin",
            relation=self.by_origin,
            patterns=self.session.register(pa.table({"pattern": keys})),
            powers=powers,
            clusters=SERIES_CLUSTERS,
            constant=self.dimensions.of_origins,
        )
        if by in self.dimensions.of_rows:
            origins = define(stored=False, split_by=by)
        else:
            if (chosen := frozenset(keys.tolist())) not in self._origins:
                self._origins[chosen] = define(stored=True, split_by=None)
            origins = self._origins[chosen]
        return self.ask("over_origins", relation=origins, models=models, by=by, columns=list(powers))

    def series_clusters(self, metric: Metric, patterns: Sequence[Pattern], models: Sequence[str]) -> pa.Table:
        """The metric's sums for each model, each segment and all of them, and each `cluster` of series."""
        if isinstance(metric.sums[0], OriginSum):
            return self._over_origins(patterns, models, by="cluster").rename_columns({"value": "cluster"})
        columns = column_names(metric.sums)
        return self.ask("clusters", patterns, models=models, columns=columns, clusters=SERIES_CLUSTERS)

    def period_clusters(self, metric: Metric, patterns: Sequence[Pattern], models: Sequence[str]) -> pa.Table:
        """The same for each `period`: the target's, or the origin's for a metric that is taken by origin."""
        if isinstance(metric.sums[0], OriginSum):
            return self._over_origins(patterns, models, by="origin").rename_columns({"value": "period"})
        return self.sums(metric.sums, patterns, models, by=["period"])

    def rows(self, spans: Sequence[Span] | None = None) -> Iterator[pa.Table]:
        """The window's scored forecasts within any of the spans, or all of them, in pieces and in no order."""
        return (within_periods(piece, self.first, self.last) for piece in self.source.rows(spans))

    def sales(self, spans: Sequence[Span]) -> pa.Table:
        """What is known of the actuals within any of the spans, also before the window. See `SALES_SCHEMA`."""
        return self.source.sales(spans)
