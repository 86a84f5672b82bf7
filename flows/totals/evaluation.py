"""Derives, scores and summarises every total of one report."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...metrics.ranking.doubts import DoubtKind
from ...reports.summary import Summary
from ...reports.summary.totals import TotalScores
from ...reports.summary.verdicts import GateResult
from ...sql.derive.spec import Total, UpTo
from ...sql.errors import InputError
from ...sql.snapshot.snapshot import Snapshot
from ..scoring.workers import scoring_pool
from ..settings import Settings
from ..steps.summarise import Scope
from ..summary.gates import unchecked
from .coherence import StagedLevel, coherence_of
from .derived import Derived
from .deriving import Ingredients, derive
from .summary import summarise_total, why_empty, with_derivation, with_scores


@dataclass(frozen=True, kw_only=True)
class StagedTotals:
    """All that totals need, so that the sources can be let go."""

    bottom: Snapshot | None = None
    id_columns: Sequence[str] = ()
    sent: list[StagedLevel] = field(default_factory=list)


@dataclass(frozen=True)
class Evaluated:
    entry: TotalScores
    gates: list[GateResult]
    """Those that name it, in the order of the settings."""


@dataclass(frozen=True, kw_only=True)
class _Window(Snapshot):
    periods: range

    def rows(self, chunk: int) -> pa.Table:
        rows = super().rows(chunk)
        period = self.slots.period[self.codec.slot(rows["key"].to_numpy())]
        return rows.filter((period >= self.periods.start) & (period < self.periods.stop))


def _within(snapshot: Snapshot, periods: range | None) -> Snapshot:
    given = {each.name: getattr(snapshot, each.name) for each in fields(snapshot)}
    return snapshot if periods is None else _Window(**given, periods=periods)


class Evaluator:
    def __init__(self, staged: StagedTotals, bottom: Summary, scope: Scope, settings: Settings) -> None:
        assert staged.bottom
        self._parts, self._staged, self._bottom, self._settings = staged.bottom, staged, bottom, settings
        self._scope = scope

    def evaluate(self, periods: range | None, folder: Path, only: Collection[object] = ()) -> dict[str, Evaluated]:
        """By name: the levels that were sent, from the bottom up, and then those of the settings."""
        totals = [total for total in self._settings.totals if not only or total.title in only]
        sent = [
            replace(level, snapshot=_within(level.snapshot, periods))
            for level in reversed(self._staged.sent)
            if not only or level.name in only
        ]
        ranked = np.isin(self._parts.models, [row.model for row in self._bottom.scores])
        ingredients = Ingredients(
            snapshot=self._parts, id_columns=self._staged.id_columns, ranked=ranked, periods=periods
        )
        derived = derive(ingredients, totals, folder)
        jobs: list[Callable[[], Evaluated]] = [
            partial(
                self._scored,
                TotalScores(name=level.name, sent=True, coherence=found),
                level.snapshot,
                level.snapshot.models,
            )
            for level, found in zip(sent, coherence_of(sent, self._parts), strict=True)
        ]
        jobs += [partial(self._of_derived, total, derived[total.title]) for total in totals]
        with scoring_pool() as pool:
            return {each.entry.name: each for each in pool.map(lambda job: job(), jobs)}

    def _of_derived(self, total: Total, derived: Derived) -> Evaluated:
        horizons = f"up to {total.horizons.up_to}" if isinstance(total.horizons, UpTo) else total.horizons
        entry = TotalScores(name=total.title, by=total.by, period=total.period, horizons=horizons)
        if derived.snapshot:
            found = self._scored(entry, derived.snapshot, [*compress(self._parts.models, derived.methods.sum(axis=0))])
        else:
            found = self._empty(entry, why_empty(derived))
        return replace(found, entry=with_derivation(found.entry, derived, self._parts.models, self._bottom))

    def _scored(self, entry: TotalScores, snapshot: Snapshot, present: Collection[str]) -> Evaluated:
        """A total that cannot be scored says why, and does not take the rest of the report with it."""
        gates = [gate for gate in self._settings.gates if gate.total == entry.name]
        # A sent total has forecasts of its own, but the same sales.
        doubts = [doubt for doubt in self._bottom.doubts if not (entry.sent and doubt.model)]
        if not entry.sent and self._parts.rules.stock == "stock":
            # Its parts were capped before they were added, so any score is fair to it.
            doubts = [doubt for doubt in doubts if doubt.kind != DoubtKind.SOLD_OUT]
        scope, settings = replace(self._scope, doubts=doubts), self._settings.model_copy(update={"gates": gates})
        if scope.models:
            scope = replace(scope, models=[facts.model for facts in self._bottom.models if facts.model in present])
            if not scope.models:
                return self._empty(entry, "None of the chosen models has forecasts for it.")
        try:
            summary = summarise_total(snapshot, scope, settings)
        except InputError as error:
            return self._empty(entry, str(error))
        return Evaluated(with_scores(entry, summary), summary.gates)

    def _empty(self, entry: TotalScores, reason: str) -> Evaluated:
        gates, metric = self._settings.gates, self._bottom.verdicts[0].metric
        failed = [unchecked(gate, metric, "that total has no scores") for gate in gates if gate.total == entry.name]
        return Evaluated(entry.model_copy(update={"reason": reason}), failed)
