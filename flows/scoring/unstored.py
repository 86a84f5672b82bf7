"""Scores a whole snapshot for one report, and keeps only the sums."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ...sql.scores.by_series import columns_needed, schema_by_series, series_sums, sum_by_series
from ...sql.scores.reader import ScoreReader
from ...sql.scores.rows import Span, SpanFilter
from ...sql.scores.spool import Spool
from ...sql.scores.tables import SumTable, schema_of
from ...sql.session import Session
from ...sql.snapshot.snapshot import Batch, Snapshot
from ..progress import announce
from .engine import score_rows
from .reduction import Reduction
from .rows import scored_rows, select_rows
from .workers import scoring_pool


@dataclass(frozen=True)
class SnapshotRows:
    """Single forecasts are scored when they are asked for, which costs far less than keeping them all."""

    snapshot: Snapshot

    def rows(self, spans: Sequence[Span] | None) -> Iterator[pa.Table]:
        snapshot, codec, chunks = self.snapshot, self.snapshot.codec, range(len(self.snapshot.pieces))
        if spans is None:
            yield from map(self._scored, map(snapshot.rows, chunks))
            return
        wanted = SpanFilter(spans, snapshot.series["series_id"])

        def pick(chunk: int) -> pa.Table:
            rows = snapshot.rows(chunk)
            key = rows["key"].to_numpy()
            return rows.filter(wanted.holds(codec.series(key), snapshot.slots.period[codec.slot(key)]))

        with scoring_pool() as pool:
            picked = pa.concat_tables(pool.map(pick, chunks))
        yield self._scored(picked)

    def _scored(self, rows: pa.Table) -> pa.Table:
        return scored_rows(self.snapshot, score_rows(self.snapshot, rows, with_band=True))


def score_snapshot(session: Session, snapshot: Snapshot) -> ScoreReader:
    catalog = snapshot.catalog
    sums = series_sums(catalog, snapshot.evaluation.rank_by)
    spools = {table: Spool(snapshot.folder, schema_of(table, catalog)) for table in SumTable}
    by_series = Spool(snapshot.folder, schema_by_series(sums))

    def add_up(work: tuple[Batch, int]) -> tuple[dict[SumTable, pa.Table], pa.Table]:
        batch, number = work
        chunk = score_rows(snapshot, snapshot.rows(number), with_band=False)
        tables = Reduction(snapshot, chunk).sums(batch, opens_batch=number == batch.chunks.start)
        return tables, sum_by_series(select_rows(snapshot, chunk, slice(None), columns_needed(sums)), sums)

    chunks = [(batch, number) for batch in snapshot.batches for number in batch.chunks]
    announce("Scoring", 0, len(chunks))
    with scoring_pool() as pool:
        for done, (tables, of_series) in enumerate(pool.map(add_up, chunks), 1):
            for name, table in tables.items():
                spools[name].append(table)
            by_series.append(of_series)
            announce("Scoring", done, len(chunks))
    session.run("keep_join_order")
    return ScoreReader(
        session=session,
        catalog=catalog,
        tables={name: session.register(spool) for name, spool in spools.items()},
        by_series=session.register(by_series),
        source=SnapshotRows(snapshot),
        first=int(snapshot.slots.period[0]),
        last=int(snapshot.slots.period[-1]),
    )
