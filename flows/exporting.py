"""Writes the scores by series and by forecast for other tools, a piece at a time."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from ..reports.text.exports import FORMULA_START
from ..sql.scores.frames import ScoreFrames

FileKind = Literal["parquet", "csv"]


def _as_text(rows: pa.Table) -> pa.Table:
    """A leading apostrophe keeps a spreadsheet from running a name or a header as a formula."""

    def guarded(texts: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.replace_substring_regex(texts, f"^({FORMULA_START})", r"'\1")

    columns = [guarded(column) if column.type == pa.string() else column for column in rows.columns]
    return pa.table(columns, guarded(pa.chunked_array([rows.column_names])).to_pylist())


def _write(pieces: Iterable[pa.Table], path: Path, kind: FileKind) -> None:
    draft, writer = path.with_name(f".{path.name}.draft"), None
    try:
        with ExitStack() as stack:
            for piece in pieces if kind == "parquet" else map(_as_text, pieces):
                if writer is None:
                    start = pq.ParquetWriter if kind == "parquet" else pyarrow.csv.CSVWriter
                    writer = stack.enter_context(start(str(draft), piece.schema))
                writer.write_table(piece)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def export_scores(frames: ScoreFrames, folder: Path, kind: FileKind) -> None:
    """The names differ from those that users give their inputs, which may lie in the same folder."""
    _write([frames.series()], folder / f"scores_by_series.{kind}", kind)
    _write(frames.forecasts(), folder / f"scores_by_forecast.{kind}", kind)
