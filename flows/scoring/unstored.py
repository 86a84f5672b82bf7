"""Scores a whole snapshot for one report, and keeps only the sums."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Ints
from ...sql.scores.by_series import SeriesSums, dimensions_of
from ...sql.scores.reader import ScoreReader
from ...sql.scores.rows import Span, SpanFilter
from ...sql.scores.spool import Spool
from ...sql.scores.tables import SLICE, SumTable, schema_of
from ...sql.session import Session
from ...sql.snapshot.sales import sales_within
from ...sql.snapshot.snapshot import Batch, Snapshot
from ..progress import announce
from .engine import score_rows
from .reduction import Reduction
from .rows import scored_rows, select_rows, slice_columns
from .workers import CHUNKS_AT_ONCE, scoring_pool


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
            picked = [rows for rows in pool.map(pick, chunks) if len(rows)]
            # Scoring has a fixed cost, so each thread does it once.
            shares = [picked[thread::CHUNKS_AT_ONCE] for thread in range(min(CHUNKS_AT_ONCE, len(picked)))]
            yield from pool.map(self._scored, map(pa.concat_tables, shares))

    def sales(self, spans: Sequence[Span]) -> pa.Table:
        snapshot = self.snapshot
        return sales_within(spans, snapshot.series["series_id"], snapshot.history, snapshot.outcome("state"))

    def _scored(self, rows: pa.Table) -> pa.Table:
        return scored_rows(self.snapshot, score_rows(self.snapshot, rows, with_band=True))


def _whole_origins(origins: Ints, batches: Sequence[Batch]) -> list[range]:
    """For each batch, the origins from which each series lies in one chunk. `origins` are those of the slots."""
    starts = [batch.parts[0].slots.start for batch in batches]
    before = np.maximum.accumulate([origins.min() - 1, *np.maximum.reduceat(origins, starts)])[:-1]
    after = np.minimum.accumulate([origins.max() + 1, *np.minimum.reduceat(origins, starts)[::-1]])[::-1][1:]
    return [
        range(newest + 1, oldest) if batch.keeps_series_whole else range(0)
        for batch, newest, oldest in zip(batches, before, after, strict=True)
    ]


def score_snapshot(session: Session, snapshot: Snapshot) -> ScoreReader:
    catalog = snapshot.catalog
    spools = {table: Spool(snapshot.folder, schema_of(table, catalog)) for table in SumTable}
    of_series = SeriesSums(
        snapshot.folder, catalog, dimensions_of(slice_columns(snapshot), snapshot.evaluation.varying_slices)
    )

    origins = (snapshot.slots.period - snapshot.slots.horizon) * snapshot.slots.has_origin.any()

    def add_up(work: tuple[Batch, int, range]) -> None:
        batch, number, whole_origins = work
        chunk = score_rows(snapshot, snapshot.rows(number), with_band=False)
        reduction = Reduction(snapshot, chunk, for_one_window=True)
        for name, table in reduction.sums(batch, opens_batch=number == batch.chunks.start).items():
            spools[name].append(table)
        labels = [chunk.slices[name.removeprefix(SLICE)].codes for name in of_series.dimensions.of_rows]
        cells = reduction.grouper.cells([origins[chunk.cases.slot], chunk.cases.series, *labels])
        keys = select_rows(snapshot, chunk, cells.forecast, of_series.keys)
        of_series.add_cells(keys, cells.of_forecast, reduction.adder, whole_origins)

    batches = zip(snapshot.batches, _whole_origins(origins, snapshot.batches), strict=True)
    chunks = [(batch, number, whole) for batch, whole in batches for number in batch.chunks]
    announce("Scoring", 0, len(chunks))
    with scoring_pool(len(chunks)) as pool:
        for done, _ in enumerate(pool.map(add_up, chunks), 1):
            announce("Scoring", done, len(chunks))
    session.run("keep_join_order")
    return ScoreReader(
        session=session,
        catalog=catalog,
        tables={name: session.register(spool) for name, spool in spools.items()},
        by_series=session.register(of_series.by_series),
        by_origin=session.register(of_series.by_origin),
        dimensions=of_series.dimensions,
        source=SnapshotRows(snapshot),
        first=int(snapshot.slots.period[0]),
        last=int(snapshot.slots.period[-1]),
    )
