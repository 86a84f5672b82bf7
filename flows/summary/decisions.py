"""Whether the champion should be replaced, in each segment."""

import math

from ...metrics.ranking.doubts import in_doubt
from ...reports.summary.verdicts import Decision
from .judging import Judged


def decide(judged: Judged, segment: str, champion: str) -> Decision:
    comparison = judged.comparison
    challenger = next((model for model in judged.contests[segment].models if model != champion), None)
    found = Decision(segment=segment, champion=champion, challenger=challenger, advice="wait")
    if champion not in comparison.models:
        return found.model_copy(update={"reason": f"{champion} has no forecasts in this report"})
    if challenger is None:
        return found.model_copy(update={"advice": "keep", "reason": "no other model made enough of its forecasts"})
    own = judged if champion in comparison.ranked else judged.on_rows_of(champion, challenger)
    if own is None or segment not in own.contests:
        return found.model_copy(update={"reason": f"{champion} and {challenger} share no forecast here"})

    contest = own.contests[segment] if own is judged else own.contests[segment].among([champion, challenger])
    holder, rival = contest.models.index(champion), contest.models.index(challenger)
    gaps, standing = contest.gaps(rival), contest.lead.standing([max(holder, rival)])
    found = found.model_copy(
        update={"standing": standing, "skill": float(gaps.skill[holder]), "interval": gaps.interval(holder)}
    )
    if doubts := [doubt.kind for doubt in own.doubts[segment] if doubt.explains_lead]:
        return found.model_copy(update={"standing": "doubtful", "reason": in_doubt(doubts)})
    if math.isnan(gaps.ahead_by[holder]):
        return found.model_copy(update={"reason": f"the {comparison.metric.label} is undefined, or infinite for both"})
    if gaps.sure[holder]:
        return found.model_copy(update={"advice": "switch"})
    if gaps.ahead_by[holder] <= 0 or standing == "level":
        return found.model_copy(update={"advice": "keep"})
    return found.model_copy(update={"periods_needed": contest.periods_needed([holder])})
