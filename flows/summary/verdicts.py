"""What the summary says of each segment's contest."""

import math

import numpy as np
import pyarrow as pa

from ...metrics.catalog import OriginSum
from ...metrics.findings import Form
from ...metrics.ranking.contest import LEVEL_WITHIN, ROUNDING, Contest, skill, without_noise
from ...metrics.ranking.evidence import FALSE_WINNER_RATE, Clusters
from ...reports.summary.scores import Score
from ...reports.summary.verdicts import Pair, PointsLead, Verdict
from .comparison import Comparison
from .judging import Judged

MAE_IS_BLIND_FROM = 0.8
"""The share of medians that are zero, in every model."""
MAX_HEAD_TO_HEAD = 20
"""All pairs are given among this many of the best models. The rest meet only the leader."""
_SECOND_OPINIONS = ("mae", "mrps", "cross_entropy", "wape")


def verdicts(judged: Judged) -> list[Verdict]:
    found = [_verdict(judged, segment) for segment in judged.contests]
    won = _series_won(judged, [each for each in found if each.against is not None])
    return [each.model_copy(update={"series_won": won.get(each.segment, math.nan)}) for each in found]


def _verdict(judged: Judged, segment: str) -> Verdict:
    contest, metric = judged.contests[segment], judged.comparison.metric.name
    scores = [row for row in judged.scores if row.segment == segment]
    doubts = [doubt.kind for doubt in judged.doubts[segment] if doubt.explains_lead]
    models, lead, standing = contest.models, contest.lead, "doubtful" if doubts else contest.standing
    in_race = [other for other in range(1, len(models)) if doubts or not lead.sure[other]]
    found = Verdict(
        segment=segment,
        metric=metric,
        leader=models[0] if math.isfinite(contest.scores[0]) else None,
        decided=standing == "best",
        standing=standing,
        basis=contest.evidence.basis,
        not_ruled_out=[models[other] for other in in_race],
        ruled_out=[] if doubts else [models[other] for other in contest.rivals if lead.sure[other]],
        doubts=doubts,
        other_leaders=_other_leaders(scores, metric),
        mae_is_blind=all(row["zero_median_share"] >= MAE_IS_BLIND_FROM for row in scores),
        wape_favours_low=_wape_favours_low(scores),
    )
    if not contest.rivals:
        return found
    blocking = [other for other in contest.rivals if not lead.sure[other]]
    against = min(blocking, key=lambda other: without_noise(float(np.nan_to_num(lead.low[other]))), default=1)
    return found.model_copy(
        update={
            "runner_up": models[1],
            "gap": float(lead.ahead_by[1]),
            "skill": float(lead.skill[1]),
            "against": models[against],
            "skill_against": float(lead.skill[against]),
            "interval": lead.interval(against),
            "confidence": 1 - FALSE_WINNER_RATE,
            "periods_won": _share_won(contest.evidence.periods, against),
            "periods_needed": contest.periods_needed(contest.rivals) if standing in ("ahead", "open") else None,
            "on_points": _on_points(judged.comparison, scores),
        }
    )


def _share_won(clusters: Clusters, other: int) -> float:
    """Among those in which the leader and the other differ. One alone says nothing new."""
    own, theirs = clusters.losses[:, 0], clusters.losses[:, other]
    differ = ~np.isclose(own, theirs, rtol=ROUNDING, atol=0)
    return float(np.mean((own < theirs)[differ])) if differ.any() and clusters.size > 1 else math.nan


def _series_won(judged: Judged, contested: list[Verdict]) -> dict[str, float]:
    """By real series where the reader has their sums, as a cluster of several is won more surely than one."""
    comparison, contests = judged.comparison, judged.contests
    loss, reader = comparison.metric.sums[0], comparison.reader
    contested = [each for each in contested if contests[each.segment].evidence.series.size > 1]
    if isinstance(loss, OriginSum) or not contested:
        places = {each.segment: contests[each.segment].models.index(str(each.against)) for each in contested}
        return {segment: _share_won(contests[segment].evidence.series, place) for segment, place in places.items()}
    pairs = [{"segment": each.segment, "leader": each.leader, "other": each.against} for each in contested]
    name = reader.session.register(pa.Table.from_pylist(pairs))
    rows = reader.ask("series_won", comparison.common, pairs=name, loss=loss.name, rounding=ROUNDING)
    return {row["segment"]: row["won"] for row in rows.to_pylist()}


def _best_by(scores: list[Score], metric: str) -> Score:
    """The first of any that tie. Those that lack the metric come last."""
    return min(scores, key=lambda row: math.inf if math.isnan(row[metric]) else without_noise(row[metric]))


def _other_leaders(scores: list[Score], metric: str) -> dict[str, str]:
    """The other scores by which some model is ahead of the leader."""
    known = (name for name in _SECOND_OPINIONS if name != metric and not math.isnan(scores[0][name]))
    return {name: best.model for name in known if (best := _best_by(scores, name)) is not scores[0]}


def _wape_favours_low(scores: list[Score]) -> bool:
    """Either a forecast of nothing beats the soundest model, or WAPE's favourite forecasts further below the sales."""
    soundest, favourite = _best_by(scores, "mrps"), _best_by(scores, "wape")
    if not soundest["zero_median_share"] > 0:
        return False
    return soundest["wape"] > 1 or favourite["bias"] < -abs(soundest["bias"]) - LEVEL_WITHIN


def _on_points(comparison: Comparison, scores: list[Score]) -> PointsLead | None:
    leader, second = scores[:2]
    forms = {frozenset(comparison.forms(row.model)) for row in scores}
    columns = {column for each in comparison.metric.sums for column in each.columns}
    on_points = skill(leader["point_mrps"], second["point_mrps"])
    if len(forms) == 1 or "point" in columns or math.isnan(on_points):
        return None
    # Both skills must be in one metric. That of quantiles is only an estimate.
    metric = "wis" if Form.QUANTILES in frozenset().union(*forms) else "mrps"
    in_all = skill(leader[metric], second[metric])
    from_points, from_spread = (part > min(LEVEL_WITHIN, in_all / 2) for part in (on_points, in_all - on_points))
    return PointsLead(
        leader=_best_by(scores, "point_mrps").model,
        skill=on_points,
        lead_from="spread" if on_points <= 0 or not from_points else "both" if from_spread else "points",
    )


def pairwise(verdict: Verdict, contest: Contest) -> list[Pair]:
    """By the verdict's own test, so that the two never disagree."""
    models, scores = contest.models, contest.scores.tolist()
    top = range(min(len(models), MAX_HEAD_TO_HEAD))
    beats = [contest.gaps(model).sure & (verdict.standing != "doubtful") for model in top]
    pairs = {(one, other) for one in top for other in top if one != other}
    pairs |= {pair for other in range(1, len(models)) for pair in ((0, other), (other, 0))}
    return [
        Pair(
            segment=verdict.segment,
            model=models[one],
            against=models[other],
            skill=skill(scores[one], scores[other]),
            sure=bool(beats[min(one, other)][max(one, other)]),
        )
        for one, other in sorted(pairs)
    ]
