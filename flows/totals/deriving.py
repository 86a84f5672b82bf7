"""Derives totals from a snapshot. Those over the same spans share one pass through its forecasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...metrics.kernels.compiled import Flags
from ...sql.derive.groups import group_series, lengths_by_group, lengths_of
from ...sql.derive.history import Derivation
from ...sql.derive.spans import find_spans
from ...sql.derive.spec import Total
from ...sql.derive.writer import TotalWriter
from ...sql.snapshot.snapshot import Snapshot
from ..scoring.workers import CHUNKS_AT_ONCE, scoring_pool
from .derived import Derived
from .over_series import OverSeries, Points, points_of
from .over_time import OverTime, SpanSums
from .shards import Shard, plan_shards
from .stretches import Stretches, StretchFinder


@dataclass(frozen=True, kw_only=True)
class Ingredients:
    """The forecasts that totals are made of."""

    snapshot: Snapshot
    id_columns: Sequence[str]
    ranked: Flags
    """For each model, whether the bottom level ranks it."""
    periods: range | None
    """Those in which a span must end."""


def derive(ingredients: Ingredients, totals: Sequence[Total], folder: Path) -> dict[str, Derived]:
    """By title."""
    found: dict[str, Derived] = {}
    for times in dict.fromkeys((total.horizons, total.period) for total in totals):
        alike = [total for total in totals if (total.horizons, total.period) == times]
        found |= _derive_alike(ingredients, alike, folder / str(len(found)))
    return found


def _derive_alike(ingredients: Ingredients, totals: Sequence[Total], folder: Path) -> Iterator[tuple[str, Derived]]:
    parts, first = ingredients.snapshot, totals[0]
    if first.horizons is not None or first.period:
        # Its own span says which horizons count.
        parts = replace(parts, rules=parts.rules.model_copy(update={"horizons": []}))
    lengths = lengths_of(parts.series, ingredients.id_columns, first)
    spans = find_spans(parts, first, np.unique(lengths[lengths > 0])).within(ingredients.periods)
    over_time, over_series = {}, {}
    for number, total in enumerate(totals):
        groups = group_series(parts.series, ingredients.id_columns, total)
        own = Derivation(parts=parts, spans=spans, groups=groups, lengths=lengths_by_group(groups, lengths, total))
        writer = TotalWriter(total, own, folder / str(number))
        if total.by is None:
            over_time[total.title] = OverTime(parts, writer)
        else:
            over_series[total.title] = OverSeries(own, writer, ingredients.ranked)
    finder = StretchFinder(parts, spans, lengths)

    def prepare(shard: Shard) -> tuple[Stretches, list[SpanSums], Points | None] | None:
        if (stretches := finder.find(shard.rows(parts))) is None:
            return None
        sums = [each.prepare(stretches) for each in over_time.values()]
        return stretches, sums, points_of(stretches, ingredients.ranked) if over_series else None

    with scoring_pool() as pool:
        for shards in plan_shards(parts, spans):
            own_spans = np.unique(spans.of_family[spans.family_of_slot[shards[0].slots]])
            for grouped in over_series.values():
                grouped.open(own_spans[own_spans >= 0])
            # A few at a time, so that finished shards do not pile up.
            for start in range(0, len(shards), 2 * CHUNKS_AT_ONCE):
                for stretches, sums, points in filter(None, pool.map(prepare, shards[start:][: 2 * CHUNKS_AT_ONCE])):
                    for each, own_sums in zip(over_time.values(), sums, strict=True):
                        each.add(stretches, own_sums)
                    for grouped in over_series.values() if points else ():
                        grouped.add(stretches, points)  # type: ignore[arg-type]
            for grouped in over_series.values():
                grouped.close()
        adders: dict[str, OverTime | OverSeries] = {**over_time, **over_series}
        yield from zip(adders, pool.map(lambda adder: adder.finish(), adders.values()), strict=True)
