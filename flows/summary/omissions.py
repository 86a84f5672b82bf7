"""The forecasts that some model left out, and that are therefore not compared."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...metrics.ranking import swings
from ...metrics.ranking.common_rows import FULL_SHARE
from ...metrics.ranking.contest import Contest
from ...metrics.ranking.doubts import DoubtKind
from ...metrics.ranking.swings import Finding, Tally
from ...sql.scores import suspects
from ...sql.scores.suspects import Labelled, Sums
from .comparison import Comparison


@dataclass(frozen=True)
class Omissions:
    comparison: Comparison
    _uncompared: dict[str, Labelled] = field(default_factory=dict)
    _lacked: dict[str, Labelled] = field(default_factory=dict)

    @property
    def are_any(self) -> bool:
        return len(self.comparison.common) < len(self.comparison.patterns)

    def findings(self, segment: str, contest: Contest, whole: Tally) -> list[Finding]:
        return [*self._in_rows(segment, contest, whole), *self._in_lacked_series(segment, contest, whole)]

    def largest_share(self, model: str, segment: str, sold: float) -> float:
        """Of the sales that some other model forecast. This one's own forecasts met those `sold`."""
        models = list(self.comparison.counts.by_model)
        most = self._beyond(model)[segment]["omitted"].column("actual", models).max()
        of_series = self._series_lacked_by(model, segment).column("share", models).max()
        return float(max(most / (most + sold) if most else 0, of_series))

    def _beyond(self, leader: str) -> Labelled:
        """Only while all the models were running: a late start or an early end is no omission."""
        if leader not in self._uncompared:
            comparison = self.comparison
            reader = comparison.reader.between(*comparison.shared_span)
            self._uncompared[leader] = suspects.uncompared(reader, comparison.metric, comparison.common, leader)
        return self._uncompared[leader]

    def _series_lacked_by(self, leader: str, segment: str) -> Sums:
        """These show whatever the models' schedules are, but the reader has them only for the whole window."""
        comparison = self.comparison
        first, last = comparison.shared_span
        reach = max(comparison.error_span, *(pattern.reach or 0 for pattern in comparison.patterns))
        if max(first - comparison.oldest, comparison.newest - last) > reach:
            return Sums({})
        if leader not in self._lacked:
            self._lacked[leader] = suspects.lacked_series(comparison.reader, leader)
        return self._lacked[leader][segment][""]

    def _in_rows(self, segment: str, contest: Contest, whole: Tally) -> Iterator[Finding]:
        models, beyond = contest.models, self._beyond(contest.models[0])[segment]
        omitted, shared = beyond["omitted"].tally(models), beyond["shared"].tally(models)
        if (both := omitted + shared).n.any():
            leader_loss = beyond["shared"].column("leader_loss", models)
            made = {model: sum(self.comparison.forms(model).values()) for model in self.comparison.ranked}
            yield Finding(
                kind=DoubtKind.OMITTED_FORECASTS,
                n=both.n.max(),
                at_stake=both.actual.max(),
                swing=swings.of_omissions(whole, omitted, shared, leader_loss, contest.power),
                periods=beyond["omitted"].periods + beyond["shared"].periods,
                model=models[0] if omitted.actual.max() > shared.actual.max() else min(made, key=made.__getitem__),
            )

    def _in_lacked_series(self, segment: str, contest: Contest, whole: Tally) -> Iterator[Finding]:
        leader, lacked = contest.models[0], self._series_lacked_by(contest.models[0], segment)
        share = lacked.column("share", contest.models)
        if 1 - FULL_SHARE < (most := share.max()) < 1:
            yield Finding(
                kind=DoubtKind.OMITTED_FORECASTS,
                n=lacked.column("n", contest.models).max(),
                at_stake=whole.actual[0] * most / (1 - most),
                swing=np.where(share > 1 - FULL_SHARE, math.inf, 0),
                model=leader,
            )


def omits_much(comparison: Comparison, model: str, segment: str) -> bool:
    """Whether it left out much of what some other model forecast, while it was running."""
    own = Omissions(replace(comparison, ranked=[model]))
    if not own.are_any:
        return False
    sums = suspects.tallies(comparison.reader, comparison.metric, own.comparison.common, suspect=False)[segment][""]
    return own.largest_share(model, segment, sums.column("actual", [model])[0]) > 1 - FULL_SHARE
