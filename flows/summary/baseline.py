"""What each model gains on the built-in baseline, which meets it in its own form."""

import math

from ...metrics.catalog.metric import sums_of
from ...metrics.catalog.sums import ACTUAL, N
from ...metrics.findings import WITHOUT_SPREAD
from ...metrics.ranking.contest import skill
from ...reports.summary.scores import BaselineGain, ModelScores
from ...sql.scores.tables import BARE_BASELINE, BASELINE
from .comparison import Comparison
from .measuring import measured
from .standings import in_rank_order


def over_baseline(comparison: Comparison) -> list[BaselineGain]:
    """On the common rows for which there is history."""
    patterns, metric = [pattern for pattern in comparison.common if pattern.has_baseline], comparison.metric
    metrics = [metric, comparison.catalog["impossible"]]
    table = comparison.reader.sums(sums_of(metrics, N, ACTUAL), patterns, [*comparison.ranked, BASELINE, BARE_BASELINE])
    rows = {
        (row["model"], row["segment"]): ModelScores(**row)
        for row in measured(table, ("model", "segment", "actual"), metrics)
    }
    gains = []
    for row in in_rank_order(comparison, [row for row in rows.values() if row.model in comparison.ranked]):
        plain = rows.get((BARE_BASELINE, row.segment))
        # Dates that an older release scored have no bare baseline.
        is_bare = comparison.forms(row.model).keys() <= WITHOUT_SPREAD and plain is not None and plain.n == row.n
        theirs = rows[BARE_BASELINE if is_bare else BASELINE, row.segment][metric.name]
        gains.append(
            BaselineGain(
                model=row.model,
                segment=row.segment,
                n=row.n,
                score=row[metric.name],
                baseline_score=theirs,
                # Where nothing sold, the baseline scores next to 0, and a share of that says nothing.
                skill=skill(row[metric.name], theirs) if row["actual"] else math.nan,
                bare=is_bare,
            )
        )
    return gains
