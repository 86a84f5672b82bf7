"""Writes a total's forecasts as a snapshot, which is then scored like any other."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...metrics.arguments import MAX_VALUE
from ...metrics.history.scales import Carried
from ...metrics.kernels.compiled import Flags, Floats, Ints
from ..calendar.timeline import Reason
from ..rules import Rules
from ..shapes import RowShape
from ..snapshot.snapshot import Batch, KeyCodec, Snapshot, State, write_series
from ..survey.parts import Part
from .history import Derivation, write_history
from .spec import Total

_LIST = pa.list_(pa.float64())
_KEYS = {"key": pa.int64(), "shape": pa.int8(), "actual": pa.float64(), "state": pa.int8()}
_POINTS = pa.schema(_KEYS | {"point": pa.float64()})
_DISTRIBUTIONS = pa.schema(
    _KEYS | {"point": pa.float64(), "mean": pa.float64(), "size": pa.float64(), "pmf": _LIST, "samples": _LIST}
)


class TotalWriter:
    def __init__(self, total: Total, derivation: Derivation, folder: Path) -> None:
        self._total, self._derivation, self._folder = total, derivation, folder
        self._codec = KeyCodec(len(derivation.groups.series).bit_length(), derivation.parts.codec.model_bits)
        self._schema = _DISTRIBUTIONS if total.by is None else _POINTS
        self._pieces: list[list[int]] = []
        folder.mkdir(parents=True)
        self._path = folder / "forecasts.arrow"
        self._file = pa.ipc.new_file(str(self._path), self._schema)

    def keys(self, *, span: Ints, group: Ints, model: Ints, actual: Floats, sold_out: Flags) -> dict[str, object]:
        """The columns that every form has."""
        key = self._codec.pack(span, model) | group << self._codec.model_bits
        return {"key": key, "actual": np.minimum(actual, MAX_VALUE), "state": sold_out * np.int8(State.SOLD_OUT)}

    def rows(self, shape: RowShape, columns: dict[str, object]) -> pa.RecordBatch:
        given = pa.record_batch(columns)
        fill = {name: pa.nulls(len(given), self._schema.field(name).type) for name in self._schema.names}
        return pa.record_batch(fill | columns | {"shape": np.full(len(given), shape.value, np.int8)}, self._schema)

    def add_chunk(self, pieces: Sequence[pa.RecordBatch]) -> None:
        """It must hold every model's forecast of its cases."""
        if pieces := [piece for piece in pieces if len(piece)]:
            first = self._pieces[-1][-1] + 1 if self._pieces else 0
            self._pieces.append(list(range(first, first + len(pieces))))
            for piece in pieces:
                self._file.write_batch(piece)

    def finish(self, used: Flags, *, has_own_draws: bool = False) -> Snapshot | None:
        """None if it holds no forecast. `used` flags the series of the parts that are in some sum."""
        self._file.close()
        if not self._pieces:
            return None
        parts, spans, series = self._derivation.parts, self._derivation.spans, self._derivation.groups.series
        write_series(series, self._folder)
        files, rules = write_history(self._derivation, used, self._folder), self._rules(has_own_draws)
        whole = Part(key=0, slots=range(spans.first.size), work=0, fingerprint="", oddities={})
        own: dict[str, object] = {"slices": [], "value_added": [], "horizons": [], "only": {}}
        return replace(
            parts,
            folder=self._folder,
            rules=rules,
            evaluation=parts.evaluation.model_copy(update=own | {"rank_by": self._rank_by()}),
            slots=spans.slots,
            timeline=files.timeline,
            codec=self._codec,
            batches=[Batch([whole], range(len(self._pieces)), keeps_series_whole=len(self._pieces) == 1)],
            forecasts_file=self._path,
            pieces=self._pieces,
            history_files=files,
            carried=Carried.nothing(len(series), files.timeline.first),
        )

    def _rank_by(self) -> str:
        given = self._derivation.parts.evaluation.rank_by
        return "wape" if self._total.by is not None else "mrps" if given in ("wis", "scaled_wis") else given

    def _rules(self, has_own_draws: bool) -> Rules:
        rules, spans, each_series = self._derivation.parts.rules, self._derivation.spans, self._total.by is None
        # A naive forecast must come from a span that does not overlap this one.
        longest = int((spans.last - spans.first)[spans.slots.reason == Reason.SCORED].max()) + 1
        season = math.ceil(longest / rules.season) * rules.season
        own = {
            "calendar": spans.calendar,
            "season": season if spans.calendar == rules.calendar else 1,
            "samples": "draws" if has_own_draws else rules.samples,
            "missing": rules.missing or "skip",
            # A known stock is in each part already. Where only a flag says so, the sales are a lower bound.
            "stock": "in_stock" if each_series and rules.stock == "in_stock" else None,
            "weight": rules.weight if each_series else None,
            "points_as_means": False,
        }
        return rules.model_copy(
            update=own | {"levels": [], "slices": [], "value_added": [], "horizons": [], "only": {}}
        )
