"""Picks the outcomes that lay furthest out in each model's forecasts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ...metrics.forms.tails import RESOLVED_FROM, tail_chance
from ...metrics.kernels.compiled import Floats, Ints
from ...metrics.kernels.grouping import largest_in_cells, number_groups
from ...sql.scores.tables import SURPRISES_KEPT
from ...sql.snapshot.snapshot import Snapshot
from .engine import ScoredChunk
from .rows import select_rows
from .trials import BAND

_TIE_BREAK = 1e-6
"""Outcomes whose tails cannot be told apart go by their distance, which must never outweigh a real difference."""
_KEYS = ("period", "horizon", "model", "series_id")
_SCORES = ("actual", "mean", "median", "rps", "cross_entropy")


def pick_surprises(snapshot: Snapshot, chunk: ScoredChunk) -> Iterator[dict[str, Any]]:
    """For each kind, the columns of its largest surprises. An outcome inside the charts' band is none."""
    columns = chunk.forecasts.columns
    chance, is_far = tail_chance(columns["cdf_below"], columns["cdf_at"]), columns.get("outside", 0.0) > 0
    rows = np.flatnonzero((chance < BAND["low"]) | is_far | (columns["cross_entropy"] == np.inf))
    chance, cross_entropy, rps = chance[rows], columns["cross_entropy"][rows], columns["rps"][rows]
    outside = columns["outside"][rows] if "outside" in columns else np.full(rows.size, np.nan)
    distance = np.where(np.isnan(outside), np.where(np.isnan(cross_entropy), rps, cross_entropy), outside)
    is_impossible, was_certain = cross_entropy == np.inf, (chance == 0) & (outside > 0)
    kinds = {
        "impossible": (rps, is_impossible),
        "missed": (rps, was_certain),
        "unlikely": (
            _TIE_BREAK * np.log1p(np.abs(distance)) - np.log(np.maximum(chance, RESOLVED_FROM)),
            ~(is_impossible | was_certain),
        ),
    }
    for kind, (size, among) in kinds.items():
        if among.any():
            kept = np.flatnonzero(among)[_largest(snapshot, chunk, rows[among], size[among])]
            keys = select_rows(snapshot, chunk, rows[kept], _KEYS)
            yield {name: keys[name] for name in _KEYS} | {
                **{name: columns[name][rows[kept]] for name in _SCORES},
                "series_id": keys["series_id"].dictionary_decode(),
                "kind": pa.repeat(kind, kept.size),
                "size": size[kept],
                "chance": np.where(was_certain[kept], np.nan, chance[kept]),
            }


def _largest(snapshot: Snapshot, chunk: ScoredChunk, rows: Ints, size: Floats) -> Ints:
    """The places in `rows` of the largest for each period and model, with each series once."""
    slots, case, model = snapshot.slots, chunk.forecasts.case[rows], chunk.model[rows]
    slot = chunk.cases.slot[case]
    # Narrowing down by slot first leaves few rows to sort.
    few = _largest_by(slot, model, size, SURPRISES_KEPT)
    few = few[np.lexsort((slots.horizon[slot[few]], chunk.cases.series[case[few]]))]
    sale = number_groups(slots.period[slot[few]], chunk.cases.series[case[few]].astype(np.int64))[0]
    few = few[_largest_by(sale, model[few], size[few], 1)]
    few = few[np.argsort(chunk.cases.series[case[few]], kind="stable")]
    return few[_largest_by(slots.period[slot[few]], model[few], size[few], SURPRISES_KEPT)]


def _largest_by(label: Ints, model: Ints, size: Floats, count: int) -> Ints:
    cell, firsts = number_groups(label.astype(np.int64), model.astype(np.int64))
    return largest_in_cells(cell, firsts.size, size, np.ones(size.size, np.bool_), count)
