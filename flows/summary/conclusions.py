"""All that is concluded from the scores: verdicts, doubts, decisions and gates."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...metrics.findings import Note
from ...reports.summary.scores import Score
from ...reports.summary.verdicts import Decision, Doubt, GateResult, Pair, Verdict
from ..settings import Settings
from .comparison import Comparison
from .decisions import decide
from .doubts import DoubtFinder
from .gates import Gatekeeper
from .judging import Judged
from .verdicts import pairwise, verdicts


@dataclass(frozen=True, kw_only=True)
class Conclusions:
    verdicts: list[Verdict]
    pairwise: list[Pair]
    doubts: list[Doubt]
    decisions: list[Decision]
    gates: list[GateResult]


def conclude(
    comparison: Comparison,
    scores: list[Score],
    settings: Settings,
    *,
    notes: Sequence[Note],
    window: int,
    filtered: bool,
    inherited: Sequence[Doubt] = (),
) -> Conclusions:
    """`window` and `filtered` are as for the `Gatekeeper`. A total has `inherited` the doubts of its parts."""
    evaluation = settings.evaluation
    judged = Judged(
        DoubtFinder(comparison=comparison, notes=notes, accepted=evaluation.accept, inherited=inherited), scores
    )
    keeper = Gatekeeper(judged=judged, notes=notes, tolerance=evaluation.tolerance, window=window, filtered=filtered)
    found, champion = verdicts(judged), evaluation.champion
    return Conclusions(
        verdicts=found,
        pairwise=[pair for verdict in found for pair in pairwise(verdict, judged.contests[verdict.segment])],
        doubts=[doubt for doubts in judged.doubts.values() for doubt in doubts],
        decisions=[] if champion is None else [decide(judged, segment, champion) for segment in judged.contests],
        gates=[keeper.check(gate) for gate in settings.gates],
    )
