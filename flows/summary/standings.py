"""The leaderboards, and how models stand against the leader and the baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from ...metrics.catalog.coverage import PIT
from ...metrics.catalog.cross_entropy import FINITE_CROSS_ENTROPY
from ...metrics.catalog.metric import sums_of
from ...metrics.findings import ALL
from ...metrics.ranking.common_rows import Pattern
from ...metrics.ranking.contest import skill, without_noise
from ...reports.summary.scores import Apart, Calibration, ModelScores, Score
from ...sql.scores.tables import SumTable, sums_in
from .comparison import Comparison
from .measuring import measured, totals_of

_KEYS = ("model", "segment")
_PIT_DECIMALS = 9
Row = TypeVar("Row", bound=ModelScores)


@dataclass(frozen=True, kw_only=True)
class Leaderboards:
    scores: list[Score]
    calibration: list[Calibration]


def in_rank_order(comparison: Comparison, rows: Sequence[Row]) -> list[Row]:
    """By segment, then from best to worst. Infinite scores go by their impossible outcomes."""
    segments, metric = [ALL, *comparison.rules.segments], comparison.metric.name

    def place(row: Row) -> tuple[int, float, float, str]:
        score = math.inf if math.isnan(row[metric]) else without_noise(row[metric])
        return segments.index(row.segment), score, row["impossible"] if score == math.inf else 0, row.model

    return sorted(rows, key=place)


def leaderboards(comparison: Comparison) -> Leaderboards:
    catalog = comparison.catalog
    table = comparison.reader.sums(sums_in(SumTable.TOTALS, catalog), comparison.common, comparison.ranked)
    totals = totals_of(table)
    rows = measured(table, (*_KEYS, "actual"), [*catalog.values(), FINITE_CROSS_ENTROPY])
    scores = [Score(**row, estimated=comparison.estimated(row["model"])) for row in rows]
    pit = (PIT.read(totals) / totals["n"]).round(_PIT_DECIMALS)
    place = {(row.model, row.segment): index for index, row in enumerate(scores)}
    scores = in_rank_order(comparison, scores)
    return Leaderboards(
        scores=scores,
        calibration=[
            Calibration(model=row.model, segment=row.segment, pit=pit[:, place[row.model, row.segment]].tolist())
            for row in scores
        ],
    )


def against(
    comparison: Comparison, patterns: list[Pattern], models: list[str], reference: str
) -> list[tuple[ModelScores, float]]:
    """Each model's scores in each segment, with the reference's score there."""
    if not patterns:
        return []
    metrics = comparison.catalog.values()
    table = comparison.reader.sums(sums_of(metrics), patterns, [*models, reference])
    rows = [ModelScores(**row) for row in measured(table, _KEYS, metrics)]
    theirs = {row.segment: row[comparison.metric.name] for row in rows if row.model == reference}
    return [(row, theirs[row.segment]) for row in in_rank_order(comparison, rows) if row.model != reference]


def apart_from_leader(comparison: Comparison, leader: str) -> list[Apart]:
    return [
        Apart(
            **dict(row),
            reference_score=theirs,
            skill=skill(row[comparison.metric.name], theirs),
            against=leader,
            estimated=comparison.estimated(model),
        )
        for model in comparison.apart
        for row, theirs in against(comparison, comparison.made_by(model, leader), [model], leader)
    ]
