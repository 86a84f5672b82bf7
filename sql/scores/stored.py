"""Opens files of the store as a reader of scores."""

import glob
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...metrics.catalog import Sum
from ...metrics.kernels.compiled import THREADS
from ..session import Session
from ..specs import Evaluation
from .by_series import columns_needed, schema_by_series, series_sums, sum_by_series
from .reader import ScoreReader
from .rows import Span, SpanFilter
from .spool import Spool
from .tables import SumTable, column_names, schema_of, sums_in

_BYTES_AT_ONCE = 32 << 20
"""Files are read in bundles of about this size: dates that share a bundle share their sums by series."""


@dataclass(frozen=True, kw_only=True)
class ScoreFiles:
    scores: Sequence[Path]
    """The scored forecasts of the window."""
    sums: dict[SumTable, list[Path]]
    parts: Sequence[int]
    """The ids of the parts that count. A file of sums may also hold those of others."""


def _bundles(paths: Sequence[Path]) -> list[list[Path]]:
    bundles: list[list[Path]] = []
    size = _BYTES_AT_ONCE
    for path in paths:
        if size >= _BYTES_AT_ONCE:
            bundles.append([])
            size = 0
        bundles[-1].append(path)
        size += path.stat().st_size
    return bundles


def _read(bundle: Sequence[Path], columns: Sequence[str] | None = None) -> pa.Table:
    """In one piece. A column that only some files have is null in the others."""
    tables = []
    for path in bundle:
        with pq.ParquetFile(path, read_dictionary=["model", "series_id", "segment"]) as file:
            tables.append(file.read(columns, use_threads=False))
    return pa.concat_tables(tables, promote_options="permissive").unify_dictionaries().combine_chunks()


@dataclass(frozen=True)
class StoredRows:
    paths: Sequence[Path]

    def rows(self, spans: Sequence[Span] | None) -> Iterator[pa.Table]:
        if spans is None:
            yield from map(_read, _bundles(self.paths))
            return

        def pick(bundle: Sequence[Path]) -> pa.Table:
            rows = _read(bundle)
            ids = rows["series_id"].chunk(0)
            return rows.filter(
                SpanFilter(spans, ids.dictionary).holds(ids.indices.to_numpy(), rows["period"].to_numpy())
            )

        with ThreadPoolExecutor(THREADS) as pool:
            yield from pool.map(pick, _bundles(self.paths))


def _spool_by_series(paths: Sequence[Path], sums: Sequence[Sum], periods: range, spool: Spool) -> None:
    def add_up(bundle: Sequence[Path]) -> list[pa.Table]:
        rows = _read(bundle, [*columns_needed(sums), "period"])
        inside = pc.and_(pc.greater_equal(rows["period"], periods.start), pc.less(rows["period"], periods.stop))
        rows = rows if pc.all(inside).as_py() else rows.filter(inside)
        return [sum_by_series(batch, sums) for batch in rows.to_batches()]

    with ThreadPoolExecutor(THREADS) as pool:
        for tables in pool.map(add_up, _bundles(paths)):
            for table in tables:
                spool.append(table)


def open_stored(
    session: Session, files: ScoreFiles, evaluation: Evaluation, periods: range, scratch: Path
) -> ScoreReader:
    """A sum that a file lacks, because it is older than its metric, is NaN."""
    catalog, parts = evaluation.catalog, session.register(pa.table({"part": pa.array(files.parts, pa.int64())}))
    tables, lacking = {}, set()
    for table, paths in files.sums.items():
        names = [glob.escape(str(path)) for path in paths]
        saved = session.define("scores/stored_sums", stored=True, paths=names, parts=parts)
        sums, present = column_names(sums_in(table, catalog)), session.types(saved)
        keys = [name for name in schema_of(table, catalog).names if name not in sums]
        tables[table] = session.define("scores/with_all_sums", relation=saved, keys=keys, sums=sums, present=present)
        if sums:
            (gaps,) = session.rows("scores/lacking_sums", relation=saved, sums=sums, present=present)
            lacking |= {name for name in sums if gaps[name]}

    by_series = series_sums(catalog, evaluation.rank_by)
    spool = Spool(scratch, schema_by_series(by_series))
    _spool_by_series(files.scores, by_series, periods, spool)
    return ScoreReader(
        session=session,
        catalog=catalog,
        tables=tables,
        by_series=session.register(spool),
        source=StoredRows(files.scores),
        first=periods.start,
        last=periods.stop - 1,
        lacking=lacking,
    )
