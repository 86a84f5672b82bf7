"""Writes the files of one batch of parts. Nothing counts until the manifest names it."""

import secrets
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..durable import flush
from ..rules import Rules
from ..scores.stored import without_plain_points
from ..scores.tables import SumTable
from ..survey.parts import Part
from .files import StoredFile
from .manifest import StoredPart

_RARELY_REPEATED = {"mean", "rps", "cross_entropy", "wis"}


class PartWriter:
    def __init__(self, folder: Path, rules: Rules, parts: list[Part]) -> None:
        self._folder, self._rules, self._parts = folder, rules, parts
        self._stem = secrets.token_hex(8)
        self._written: list[Path] = []
        self._scores: dict[int, list[str]] = defaultdict(list)
        self._forecasts: dict[int, int] = defaultdict(int)
        self._open: dict[int, pq.ParquetWriter] = {}
        self._newest: dict[int, int] = {}
        self._sums: list[dict[SumTable, pa.Table]] = []

    def __enter__(self) -> Self:
        for name in ("scores", "sums"):
            (self._folder / name).mkdir(exist_ok=True)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        # After a failure, perhaps for lack of room, give the room back.
        for writer in self._open.values():
            with suppress(OSError):
                writer.close()
        for path in self._written if kind else ():
            path.unlink(missing_ok=True)

    def _new_file(self, file: str) -> Path:
        self._written.append(self._folder / file)
        return self._written[-1]

    def add_scores(self, part: Part, rows: pa.Table, last: bool) -> None:
        if len(rows):
            if "wis" not in rows.column_names:
                # Quantile models come and go, and a plain query needs the same columns in every file.
                rows = rows.append_column("wis", pa.nulls(len(rows), pa.float64()))
            if part.key not in self._open:
                self._open[part.key] = self._start_scores(part, rows.schema)
            self._open[part.key].write_table(without_plain_points(rows))
            self._forecasts[part.key] += len(rows)
            newest = rows["period"][-1].as_py()
            self._newest[part.key] = max(newest, self._newest.get(part.key, newest))
        if last and part.key in self._open:
            self._open.pop(part.key).close()

    def _start_scores(self, part: Part, schema: pa.Schema) -> pq.ParquetWriter:
        calendar = self._rules.calendar
        date = str(calendar.name(part.key * calendar.part_length) or 0).partition("T")[0]
        self._scores[part.key].append(f"scores/{date}_{self._stem}.parquet")
        repeated = [name for name in schema.names if name not in _RARELY_REPEATED]
        return pq.ParquetWriter(
            self._new_file(self._scores[part.key][-1]),
            schema,
            use_dictionary=repeated,
            compression={name: "snappy" if name in repeated else "none" for name in schema.names},
            write_statistics=["date", "period"],
            store_schema=False,
        )

    def add_sums(self, sums: dict[SumTable, pa.Table]) -> None:
        self._sums.append(sums)

    def finish(self) -> list[StoredPart]:
        keys = np.array([part.key for part in self._parts])
        ids = np.array([secrets.randbits(53) for _ in self._parts])
        files = {}
        for name in SumTable:
            table = pa.concat_tables(sums[name] for sums in self._sums)
            owner = np.searchsorted(keys, table["period"].to_numpy() // self._rules.calendar.part_length)
            path = self._new_file(file := f"sums/{self._stem}-{name}.parquet")
            pq.write_table(table.append_column("part", [ids[owner]]), path, compression="zstd", store_schema=False)
            files[name.value] = StoredFile.seal(self._folder, file)
        parts = [
            StoredPart(
                key=part.key,
                fingerprint=part.fingerprint,
                rules=self._rules.digest,
                id=part_id,
                scores=[StoredFile.seal(self._folder, file) for file in self._scores[part.key]],
                sums=files,
                forecasts=self._forecasts[part.key],
                newest=self._newest.get(part.key),
            )
            for part, part_id in zip(self._parts, ids.tolist(), strict=True)
        ]
        for folder in ("scores", "sums"):
            flush(self._folder / folder)
        return parts
