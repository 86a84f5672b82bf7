"""The stair steps from one forecast to the next: how often each changed the number, and what that gained."""

import math
from itertools import pairwise

from ...metrics.catalog.metric import sums_of
from ...metrics.catalog.sums import N
from ...metrics.findings import ALL
from ...metrics.ranking.contest import skill
from ...reports.summary.scores import ValueAdded
from ...sql.scores.tables import STEP, SumTable
from .comparison import Comparison
from .measuring import measured


def _step(comparison: Comparison, before: str, model: str) -> list[ValueAdded]:
    reader, metric, pair = comparison.reader, comparison.metric, [model, before]
    sums, patterns = sums_of([metric], N), comparison.made_by(*pair)
    by_change = reader.sums(sums, patterns, pair, by=["dimension", "value"], table=SumTable.SLICES)
    parts = {
        (row["segment"], row.get("value"), row["model"]): row
        for row in [
            *measured(reader.sums(sums, patterns, pair), ("segment", "model"), [metric]),
            *measured(by_change, ("segment", "model", "dimension", "value"), [metric]),
        ]
        if row.get("dimension") in (None, STEP + model)
    }

    def count(segment: str, change: str | None) -> int:
        return int(parts.get((segment, change, model), {}).get("n", 0))

    def scores(segment: str, change: str | None) -> list[float]:
        return [parts.get((segment, change, each), {}).get(metric.name, math.nan) for each in pair]

    steps = []
    for segment in (ALL, *comparison.rules.segments):
        if n := count(segment, None):
            raised, lowered = count(segment, "raised"), count(segment, "lowered")
            # Only dates that were scored with these steps say what changed.
            judged = (raised + lowered + count(segment, "unchanged")) or math.nan
            own, theirs = scores(segment, None)
            steps.append(
                ValueAdded(
                    segment=segment,
                    model=model,
                    against=before,
                    n=n,
                    changed=(raised + lowered) / judged,
                    skill=skill(own, theirs),
                    raised_n=raised,
                    raised=raised / judged,
                    raised_skill=skill(*scores(segment, "raised")),
                    lowered_n=lowered,
                    lowered=lowered / judged,
                    lowered_skill=skill(*scores(segment, "lowered")),
                    score=own,
                    reference_score=theirs,
                )
            )
    return steps


def value_added(comparison: Comparison, steps: list[str]) -> list[ValueAdded]:
    """By segment, then in the order of the steps. A step that is absent from this window has no record."""
    found = [row for before, model in pairwise(steps) for row in _step(comparison, before, model)]
    segments = [ALL, *comparison.rules.segments]
    return sorted(found, key=lambda row: segments.index(row.segment))
