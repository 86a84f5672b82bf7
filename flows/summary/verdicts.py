"""Which model leads each segment, and whether the evidence holds."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.catalog import RANKED
from ...metrics.kernels.compiled import Flags, Floats
from ...metrics.ranking.evidence import FALSE_WINNER_RATE, Clusters, basis_of, paired_skill_bounds
from .field import Field
from .records import Record, skill, without_noise

ROUNDING = 1e-11
"""A skill below this comes from the order of a sum."""
_BEYOND_ROUGHNESS = 0.5
_MAE_IS_BLIND_FROM = 0.8
"""The share of medians that are zero, in every model."""


def clusters_of(table: pa.Table, segment: str, models: list[str], label: str, count: str, loss: str) -> Clusters:
    """One segment's sums by `label`, without the clusters that hold nothing."""
    holds = pc.or_(pc.greater(table[count], 0), pc.greater(table[loss], 0))
    table = table.filter(pc.and_(pc.equal(table["segment"], segment), holds))
    labels, row = np.unique(table[label].to_numpy(), return_inverse=True)
    counts, losses = np.zeros(labels.size), np.zeros((labels.size, len(models)))
    counts[row] = table[count].to_numpy()
    losses[row, pc.index_in(table["model"], pa.array(models)).to_numpy()] = table[loss].to_numpy()
    return Clusters(labels, counts, losses)


@dataclass(frozen=True)
class Contest:
    """One segment's models, from best to worst, with their losses by series and by period."""

    standings: list[Record]
    metric: str
    series: Clusters
    periods: Clusters
    memory: int
    is_rough: bool = False
    """MRPS from one or two quantiles can be far off, so a lead must then be vast, or WIS must agree."""

    def gaps(self, tail: float) -> tuple[Floats, Floats, Flags]:
        """For each pair: by how much the first is ahead, the two bounds of its skill, and whether that is sure."""
        scores = np.array([row[self.metric] for row in self.standings])
        rounded = np.array([without_noise(score) for score in scores])
        bounds = paired_skill_bounds(self.series, self.periods, self.memory, tail)
        bounds[np.abs(bounds) < ROUNDING] = 0
        with np.errstate(invalid="ignore"):
            gaps = np.where(rounded[None, :] == rounded[:, None], 0 * scores, scores[None, :] - scores[:, None])
        # One impossible outcome proves an infinite expected cross-entropy.
        sure = (bounds[0] > 0) | (gaps == math.inf)
        if self.is_rough:
            exact = np.array([without_noise(row["wis"]) for row in self.standings])
            sure &= (exact[:, None] < exact[None, :]) | (bounds[0] > _BEYOND_ROUGHNESS)
        return gaps, bounds, sure


def contests(field: Field, scores: list[Record]) -> dict[str, Contest]:
    loss, count = RANKED[field.metric]
    by_series = field.tally.series_clusters(field.common, field.core, loss, count)
    by_period = field.tally.sums("totals", field.common, field.core, ["period"], [loss, count])
    is_rough = field.metric == "mrps" and any("quantiles" in field.forms(model) for model in field.core)
    found = {}
    for segment in dict.fromkeys(row["segment"] for row in scores):
        standings = [row for row in scores if row["segment"] == segment]
        models = [row["model"] for row in standings]
        series = clusters_of(by_series, segment, models, "cluster", "count", "loss")
        periods = clusters_of(by_period, segment, models, "period", count, loss)
        found[segment] = Contest(standings, field.metric, series, periods, field.memory, is_rough)
    return found


def verdict(segment: str, contest: Contest) -> Record:
    """Any model could have come first by chance, so each may use only its share of the error rate."""
    standings, metric = contest.standings, contest.metric
    tail = FALSE_WINNER_RATE / len(standings)
    gaps, bounds, sure = (matrix[..., 0, :] for matrix in contest.gaps(tail))
    leader = standings[0]["model"] if math.isfinite(standings[0][metric]) else None
    contested = leader is not None and len(standings) > 1
    record = {
        "segment": segment,
        "metric": metric,
        "leader": leader,
        "decided": contested and bool(sure[1:].all()),
        "runner_up": None,
        "gap": None,
        "skill": None,
        "interval": None,
        "confidence": 1 - 2 * tail if contested else None,
        "basis": basis_of(contest.series, contest.periods, contest.memory),
        "not_ruled_out": [row["model"] for row, beaten in zip(standings[1:], sure[1:], strict=True) if not beaten],
        "other_leaders": _other_leaders(standings, metric),
        "mae_is_blind": all(row["zero_median_share"] >= _MAE_IS_BLIND_FROM for row in standings),
    }
    if contested:
        record |= {
            "runner_up": standings[1]["model"],
            "gap": gaps[1],
            "skill": skill(standings[0][metric], standings[1][metric]),
            "interval": bounds[:, 1].tolist() if np.isfinite(bounds[:, 1]).all() else None,
        }
    return record


def _other_leaders(standings: list[Record], metric: str) -> dict[str, str]:
    """The other scores by which some model is ahead of the leader."""
    others = {}
    for name in ("mae", "mrps", "cross_entropy"):
        own = without_noise(standings[0][name])
        if name != metric and (ahead := [row for row in standings if without_noise(row[name]) < own]):
            others[name] = min((without_noise(row[name]), row["model"]) for row in ahead)[1]
    return others


def pairwise(segment: str, contest: Contest) -> list[Record]:
    count = len(contest.standings)
    if count < 2:
        return []
    sure = contest.gaps(FALSE_WINNER_RATE / (count * (count - 1)))[2]
    return [
        {
            "segment": segment,
            "model": row["model"],
            "against": other["model"],
            "skill": skill(row[contest.metric], other[contest.metric]),
            "sure": bool(sure[i, j] or sure[j, i]),
        }
        for i, row in enumerate(contest.standings)
        for j, other in enumerate(contest.standings)
        if i != j
    ]
