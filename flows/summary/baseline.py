"""What each model gains on the built-in baseline."""

from ...metrics.ranking.contest import skill
from ...reports.summary.scores import BaselineGain
from ...sql.scores.tables import BASELINE
from .comparison import Comparison
from .standings import against


def over_baseline(comparison: Comparison) -> list[BaselineGain]:
    """On the common rows for which there is history."""
    patterns, metric = [pattern for pattern in comparison.common if pattern.has_baseline], comparison.metric.name
    return [
        BaselineGain(
            model=row.model,
            segment=row.segment,
            n=row.n,
            score=row[metric],
            baseline_score=theirs,
            skill=skill(row[metric], theirs),
        )
        for row, theirs in against(comparison, patterns, comparison.ranked, BASELINE)
    ]
