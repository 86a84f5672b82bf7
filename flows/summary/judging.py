"""A comparison with its contests and doubts, for the report's models or for any few of them."""

from dataclasses import dataclass, field, replace

from ...metrics.caching import cached_property
from ...metrics.ranking.contest import Contest
from ...reports.summary.scores import Score
from ...reports.summary.verdicts import Doubt
from .comparison import Comparison
from .contests import contests
from .doubts import DoubtFinder
from .standings import leaderboards


@dataclass(frozen=True)
class Judged:
    finder: DoubtFinder
    scores: list[Score]
    _on_own_rows: dict[frozenset[str], "Judged"] = field(default_factory=dict)

    @property
    def comparison(self) -> Comparison:
        return self.finder.comparison

    @cached_property
    def contests(self) -> dict[str, Contest]:
        return contests(self.comparison, self.scores)

    @cached_property
    def doubts(self) -> dict[str, list[Doubt]]:
        return {segment: self.finder.doubts(segment, contest) for segment, contest in self.contests.items()}

    def on_rows_of(self, *models: str) -> "Judged | None":
        """On all the forecasts that these models share, whatever others made. None if there are none."""
        own = replace(self.comparison, ranked=sorted(models))
        if not own.common:
            return None
        if own.common == self.comparison.common and {*models} <= {*self.comparison.ranked}:
            return self
        if (key := frozenset(models)) not in self._on_own_rows:
            self._on_own_rows[key] = Judged(replace(self.finder, comparison=own), leaderboards(own).scores)
        return self._on_own_rows[key]
