"""Finds the flaws in a comparison's rows, and asks of each whether it could explain a lead."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...metrics.caching import cached_property
from ...metrics.catalog.custom import allows_for_stock
from ...metrics.findings import ALL, Count, Form, Note, NoteKind, SalesCount
from ...metrics.ranking import swings
from ...metrics.ranking.contest import Contest, without_noise
from ...metrics.ranking.doubts import FLAWS, DoubtKind
from ...metrics.ranking.swings import Finding, Tally
from ...reports.summary.verdicts import Doubt
from ...sql.scores import suspects
from ...sql.scores.suspects import Labelled, Sums
from .comparison import Comparison
from .omissions import Omissions


@dataclass(frozen=True, kw_only=True)
class DoubtFinder:
    comparison: Comparison
    notes: Sequence[Note]
    accepted: Collection[DoubtKind]
    inherited: Sequence[Doubt] = ()
    """For a total, those of the rows that it adds up."""

    def doubts(self, segment: str, contest: Contest) -> list[Doubt]:
        """The contest may be among some of the comparison's models."""
        sources = (
            self._in_actuals,
            self._in_unsold_series,
            self._in_skipped_rows,
            self._in_omissions,
            self._handed_down,
        )
        found = [each for source in sources for each in source(segment, contest)]
        # Two signs of one flaw may rest on the same rows, so only the graver counts.
        found.sort(key=lambda each: without_noise(np.fmax(each.swing, 0).max()))
        findings = list({each.kind: each for each in found}.values())
        if not findings:
            return []
        open_swings = [np.where(each.kind in self.accepted, 0, each.swing) for each in findings]
        explains = swings.explain_lead(open_swings, contest.lead.skill, contest.lead.margin_here)
        sold, name = self._tally(segment, contest).actual[0], self.comparison.rules.calendar.name
        return [
            Doubt(
                kind=each.kind,
                segment=segment,
                favours=FLAWS[each.kind].favours,
                model=each.model,
                n=round(each.n),
                at_stake=each.at_stake / (sold + each.at_stake) if each.at_stake else 0,
                first=name(min(each.periods)) if each.periods else None,
                last=name(max(each.periods)) if each.periods else None,
                explains_lead=explained and bool(contest.rivals),
                accepted=each.kind in self.accepted,
            )
            for each, explained in reversed(list(zip(findings, explains, strict=True)))
        ]

    @cached_property
    def _omissions(self) -> Omissions:
        return Omissions(self.comparison)

    @cached_property
    def _whole(self) -> Labelled:
        return suspects.tallies(self.comparison.reader, self.comparison.metric, self.comparison.common, suspect=False)

    @cached_property
    def _suspect(self) -> Labelled:
        return suspects.tallies(self.comparison.reader, self.comparison.metric, self.comparison.common, suspect=True)

    @cached_property
    def _unsold(self) -> Labelled:
        comparison = self.comparison
        return suspects.unsold_series(comparison.reader, comparison.common, comparison.newest - comparison.oldest + 1)

    @property
    def _sold(self) -> float:
        return float(self._whole[ALL][""].column("actual", self.comparison.ranked)[0])

    @property
    def _is_fair_when_sold_out(self) -> bool:
        metric = self.comparison.metric
        return allows_for_stock(metric) if self.comparison.rules.stock == "stock" else metric.name == "cross_entropy"

    @property
    def _has_history(self) -> bool:
        counts = self.comparison.counts.by_model.values()
        return any(own[Count.NO_SCALE] < sum(own[form] for form in Form) for own in counts)

    def _tally(self, segment: str, contest: Contest) -> Tally:
        return self._whole[segment][""].tally(contest.models)

    def _in_actuals(self, segment: str, contest: Contest) -> Iterator[Finding]:
        by_kind: dict[DoubtKind, list[tuple[float, Sums]]] = defaultdict(list)
        for label, sums in self._suspect[segment].items():
            kind, share = suspects.parse_label(label)
            by_kind[kind].append((share, sums))
        for kind, parts in by_kind.items():
            first, *others = (_with_stake(sums.tally(contest.models), share) for share, sums in parts)
            whole, suspect = self._tally(segment, contest), sum(others, first)
            if kind is not DoubtKind.SOLD_OUT:
                swing = swings.of_lost_sales(whole, suspect, contest.power)
            elif self._is_fair_when_sold_out:
                continue
            else:
                distinct = self.comparison.counts.sales[SalesCount.SALES_FORECAST]
                swing = swings.of_stock_outs(
                    whole, suspect, contest.power, repeats=max(self._sold / (distinct or 1), 1)
                )
            periods = [period for _, sums in parts for period in sums.periods]
            yield Finding(kind=kind, n=suspect.n[0], at_stake=suspect.at_stake.mean(), swing=swing, periods=periods)

    def _in_unsold_series(self, segment: str, contest: Contest) -> Iterator[Finding]:
        """Without history, no single row shows that a series is absent, but the whole window does."""
        has_strangers = any(note.kind == NoteKind.SERIES_WITHOUT_ACTUALS for note in self.notes)
        may_lack = (has_strangers and self.comparison.rules.missing == "zero") or not (self._sold and self._has_history)
        if may_lack and (sums := self._unsold[segment][""]).by_model:
            whole, unsold = self._tally(segment, contest), _with_stake(sums.tally(contest.models), 1)
            swing = swings.of_lost_sales(replace(whole, loss=whole.rps), replace(unsold, loss=unsold.rps), 1)
            yield Finding(kind=DoubtKind.ABSENT_SERIES, n=unsold.n[0], at_stake=unsold.at_stake.mean(), swing=swing)

    def _in_skipped_rows(self, segment: str, contest: Contest) -> Iterator[Finding]:
        """They were never scored, so they have no segment. Each is judged by the most that it could hold."""
        skipped = min(self.comparison.counts.by_model[model][Count.ABSENT_ROW] for model in contest.models)
        if not skipped or self.comparison.rules.missing is not None:
            return
        names = [name for name in self._whole if name != ALL] if segment == ALL else [segment]
        parts, compared = [self._tally(name, contest) for name in sorted(names)], self._tally(ALL, contest).n[0]
        zeros = np.array([swings.zeros_that_fit(part, skipped, compared) for part in parts])
        zeros *= min(skipped / zeros.sum(), 1)
        cost = np.sum([swings.cost_of_zeros(part, n) for part, n in zip(parts, zeros, strict=True)], axis=0)
        with np.errstate(all="ignore"):
            swing = cost / self._tally(segment, contest).rps
        at_stake = zeros @ [part.actual[0] / part.n[0] for part in parts]
        yield Finding(kind=DoubtKind.SKIPPED_ZEROS, n=zeros.sum(), at_stake=at_stake, swing=swing)

    def _in_omissions(self, segment: str, contest: Contest) -> Iterator[Finding]:
        if self._omissions.are_any:
            yield from self._omissions.findings(segment, contest, self._tally(segment, contest))

    def _handed_down(self, segment: str, contest: Contest) -> Iterator[Finding]:
        """A total cannot tell which of its rows hold the flaw, so any of them may."""
        for doubt in self.inherited:
            if doubt.segment == ALL:
                whole = self._tally(segment, contest)
                whole = _with_stake(whole, doubt.at_stake)
                if doubt.favours == "omitting":
                    swing = np.full(whole.n.size, math.inf if doubt.explains_lead else 0)
                else:
                    swing = swings.of_wrong_level(whole, whole, 1 if doubt.favours == "higher" else -1)
                yield Finding(
                    kind=doubt.kind, n=doubt.n, at_stake=whole.at_stake.mean(), swing=swing, model=doubt.model
                )


def _with_stake(tally: Tally, lost_share: float) -> Tally:
    """Where nothing is left of the actuals to go by, the forecasts say what may be missing: at least their error."""
    if lost_share < 1:
        return replace(tally, at_stake=tally.actual * lost_share / (1 - lost_share))
    return replace(tally, at_stake=np.fmax(tally.point - tally.actual, tally.rps))
