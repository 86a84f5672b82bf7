"""All that is concluded from the scores: verdicts, doubts, decisions and gates."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...metrics.findings import Note
from ...reports.summary.scores import Score
from ...reports.summary.verdicts import Decision, Doubt, GateResult, Pair, Verdict
from ..settings import Settings
from . import verdicts
from .comparison import Comparison
from .gates import check_gate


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
) -> Conclusions:
    """`window` is the length in periods that a gate compares with the one before, and `filtered` says that the user
    chose the models."""
    contests = verdicts.contests(comparison, scores)
    return Conclusions(
        verdicts=[verdicts.verdict(comparison, each) for each in contests.values()],
        pairwise=[row for each in contests.values() for row in verdicts.pairwise(each)],
        doubts=[],
        decisions=[],
        gates=[check_gate(gate, comparison, contests, window=window, filtered=filtered) for gate in settings.gates],
    )
