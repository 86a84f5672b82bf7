"""Each segment's contest, and what the summary says of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.catalog import Sum
from ...metrics.findings import Form
from ...metrics.ranking.contest import Contest, skill, without_noise
from ...metrics.ranking.evidence import FALSE_WINNER_RATE, Clusters
from ...reports.summary.scores import Score
from ...reports.summary.verdicts import Pair, Verdict
from .comparison import Comparison

MAE_IS_BLIND_FROM = 0.8
"""The share of medians that are zero, in every model."""
_SECOND_OPINIONS = ("mae", "mrps", "cross_entropy")


@dataclass(frozen=True)
class SegmentContest:
    segment: str
    scores: list[Score]
    """From best to worst."""
    contest: Contest


def clusters_of(table: pa.Table, segment: str, models: list[str], label: str, sums: Sequence[Sum]) -> Clusters:
    """One segment's loss and count by `label`, without the clusters that hold nothing."""
    loss, count = (each.name for each in sums)
    holds = pc.or_(pc.greater(table[count], 0), pc.greater(table[loss], 0))
    table = table.filter(pc.and_(pc.equal(table["segment"], segment), holds))
    labels, row = np.unique(table[label].to_numpy(), return_inverse=True)
    counts, losses = np.zeros(labels.size), np.zeros((labels.size, len(models)))
    counts[row] = table[count].to_numpy()
    losses[row, pc.index_in(table["model"], pa.array(models)).to_numpy()] = table[loss].to_numpy()
    return Clusters(labels, counts, losses)


def contests(comparison: Comparison, scores: list[Score]) -> dict[str, SegmentContest]:
    metric, reader, common = comparison.metric, comparison.reader, comparison.common
    by_series = reader.series_clusters(metric, common, comparison.ranked)
    by_period = reader.period_clusters(metric, common, comparison.ranked)
    is_rough = metric.name == "mrps" and any(Form.QUANTILES in comparison.forms(model) for model in comparison.ranked)
    found = {}
    for segment in dict.fromkeys(row.segment for row in scores):
        own = [row for row in scores if row.segment == segment]
        models = [row.model for row in own]
        contest = Contest(
            models=models,
            scores=np.array([row[metric.name] for row in own]),
            series=clusters_of(by_series, segment, models, "cluster", metric.sums),
            periods=clusters_of(by_period, segment, models, "period", metric.sums),
            error_span=comparison.error_span,
            exact_scores=np.array([row["wis"] for row in own]) if is_rough else None,
        )
        found[segment] = SegmentContest(segment, own, contest)
    return found


def verdict(comparison: Comparison, each: SegmentContest) -> Verdict:
    contest, metric = each.contest, comparison.metric.name
    models, gaps = contest.models, contest.gaps(contest.leader_tail)
    found = Verdict(
        segment=each.segment,
        metric=metric,
        leader=models[0] if math.isfinite(contest.scores[0]) else None,
        decided=contest.is_decided,
        standing="best" if contest.is_decided else "open",
        basis=contest.basis,
        not_ruled_out=[model for model, beaten in zip(models[1:], gaps.sure[0, 1:], strict=True) if not beaten],
        other_leaders=_other_leaders(each.scores, metric),
        mae_is_blind=all(row["zero_median_share"] >= MAE_IS_BLIND_FROM for row in each.scores),
    )
    if found.leader is None or len(models) == 1:
        return found
    interval = float(gaps.low[0, 1]), float(gaps.high[0, 1])
    return found.model_copy(
        update={
            "runner_up": models[1],
            "gap": float(gaps.ahead_by[0, 1]),
            "skill": skill(*contest.scores[:2].tolist()),
            "interval": interval if np.isfinite(interval).all() else None,
            "confidence": 1 - 2 * contest.leader_tail,
        }
    )


def _other_leaders(scores: list[Score], metric: str) -> dict[str, str]:
    """The other scores by which some model is ahead of the leader."""
    others = {}
    for name in _SECOND_OPINIONS:
        own = without_noise(scores[0][name])
        if name != metric and (ahead := [row for row in scores if without_noise(row[name]) < own]):
            others[name] = min((without_noise(row[name]), row.model) for row in ahead)[1]
    return others


def pairwise(each: SegmentContest) -> list[Pair]:
    models, scores = each.contest.models, each.contest.scores.tolist()
    if len(models) < 2:
        return []
    sure = each.contest.gaps(FALSE_WINNER_RATE / (len(models) * (len(models) - 1))).sure
    return [
        Pair(
            segment=each.segment,
            model=model,
            against=other,
            skill=skill(scores[i], scores[j]),
            sure=bool(sure[i, j] or sure[j, i]),
        )
        for i, model in enumerate(models)
        for j, other in enumerate(models)
        if i != j
    ]
