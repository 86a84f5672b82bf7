"""Each segment's contest, from the reader's sums by series and by period."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.catalog import Sum
from ...metrics.findings import Form
from ...metrics.ranking.contest import Contest
from ...metrics.ranking.evidence import Clusters, Evidence
from ...reports.summary.scores import Score
from .comparison import Comparison


def clusters_of(table: pa.Table, segment: str, models: list[str], label: str, sums: Sequence[Sum]) -> Clusters:
    """One segment's loss and count by `label`, without the clusters that hold nothing."""
    loss, count = (each.name for each in sums)
    holds = pc.or_(pc.greater(table[count], 0), pc.not_equal(table[loss], 0))
    table = table.filter(pc.and_(pc.equal(table["segment"], segment), holds))
    labels, row = np.unique(table[label].to_numpy(), return_inverse=True)
    counts, losses = np.zeros(labels.size), np.zeros((labels.size, len(models)))
    counts[row] = table[count].to_numpy()
    losses[row, pc.index_in(table["model"], pa.array(models)).to_numpy()] = table[loss].to_numpy()
    return Clusters(labels, counts, losses)


def contests(comparison: Comparison, scores: list[Score]) -> dict[str, Contest]:
    metric, reader, common = comparison.metric, comparison.reader, comparison.common
    by_series = reader.series_clusters(metric, common, comparison.ranked)
    by_period = reader.period_clusters(metric, common, comparison.ranked)
    is_rough = metric.name == "mrps" and any(Form.QUANTILES in comparison.forms(model) for model in comparison.ranked)
    found = {}
    for segment in dict.fromkeys(row.segment for row in scores):
        own = [row for row in scores if row.segment == segment]
        models = [row.model for row in own]
        found[segment] = Contest(
            models=models,
            scores=np.array([row[metric.name] for row in own]),
            evidence=Evidence(
                clusters_of(by_series, segment, models, "cluster", metric.sums),
                clusters_of(by_period, segment, models, "period", metric.sums),
                comparison.error_span,
            ),
            power=metric.power,
            exact_scores=np.array([row["wis"] for row in own]) if is_rough else None,
        )
    return found
