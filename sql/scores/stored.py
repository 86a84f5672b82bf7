"""Opens files of the store as a reader of scores."""

import glob
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...metrics.kernels.compiled import THREADS
from ..session import Session
from ..specs import Evaluation
from .by_series import SeriesSums, dimensions_of
from .reader import ScoreReader
from .rows import CHARTED, SALES_SCHEMA, Span, SpanFilter, within_periods
from .tables import SLICE, SumTable, column_names, schema_of, sums_in

_BYTES_AT_ONCE = 32 << 20
"""Files are read in bundles of about this size: dates that share a bundle share their sums by series."""


@dataclass(frozen=True, kw_only=True)
class ScoreFiles:
    scores: Sequence[Path]
    """The scored forecasts of the window."""
    sums: dict[SumTable, list[Path]]
    parts: Sequence[int]
    """The ids of the parts that count. A file of sums may also hold those of others."""
    read_sales: Callable[[Sequence[Span]], pa.Table] | None = None
    """None where the store has kept no actuals."""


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
        metadata = pq.read_metadata(path)
        texts = [column.name for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
        with pq.ParquetFile(path, metadata=metadata, read_dictionary=texts) as file:
            tables.append(_with_points(file.read(columns, use_threads=False)))
    rows = pa.concat_tables(tables, promote_options="permissive")
    for index, name in enumerate(rows.column_names):
        if name.startswith(SLICE) and rows[name].null_count:
            rows = rows.set_column(index, name, pc.fill_null(rows[name].cast(pa.string()), "").dictionary_encode())
    return rows.unify_dictionaries().combine_chunks()


def _with_points(rows: pa.Table) -> pa.Table:
    """A point is saved only where it is not the mean."""
    if "point" not in rows.column_names:
        return rows
    return rows.set_column(rows.column_names.index("point"), "point", pc.coalesce(rows["point"], rows["mean"]))


def without_plain_points(rows: pa.Table) -> pa.Table:
    own = pc.if_else(pc.fill_null(pc.equal(rows["point"], rows["mean"]), False), None, rows["point"])
    return rows.set_column(rows.column_names.index("point"), "point", own)


@dataclass(frozen=True)
class StoredRows:
    paths: Sequence[Path]
    read_sales: Callable[[Sequence[Span]], pa.Table] | None = None

    def sales(self, spans: Sequence[Span]) -> pa.Table:
        return self.read_sales(spans) if self.read_sales else SALES_SCHEMA.empty_table()

    def rows(self, spans: Sequence[Span] | None) -> Iterator[pa.Table]:
        if spans is None:
            yield from map(_read, _bundles(self.paths))
            return

        def pick(bundle: Sequence[Path]) -> pa.Table:
            rows = _read(bundle, CHARTED)
            ids = rows["series_id"].chunk(0)
            return rows.filter(
                SpanFilter(spans, ids.dictionary).holds(ids.indices.to_numpy(), rows["period"].to_numpy())
            )

        with ThreadPoolExecutor(THREADS) as pool:
            yield from pool.map(pick, _bundles(self.paths))


def _add_by_series(paths: Sequence[Path], periods: range, sums: SeriesSums) -> None:
    def add(bundle: Sequence[Path]) -> None:
        for batch in within_periods(_read(bundle, sums.columns), periods.start, periods.stop - 1).to_batches():
            sums.add(batch)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(add, _bundles(paths)))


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

    saved_columns = pq.read_schema(files.scores[-1]).names if files.scores else []
    of_series = SeriesSums(scratch, catalog, dimensions_of(saved_columns, evaluation.varying_slices))
    _add_by_series(files.scores, periods, of_series)
    return ScoreReader(
        session=session,
        catalog=catalog,
        tables=tables,
        by_series=session.register(of_series.by_series),
        by_origin=session.register(of_series.by_origin),
        dimensions=of_series.dimensions,
        source=StoredRows(files.scores, files.read_sales),
        first=periods.start,
        last=periods.stop - 1,
        lacking=lacking,
    )
