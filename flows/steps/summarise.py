"""The summarise step: from scores to the summary. `compare`, `run`, `backfill` and `report` all end here."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...metrics.findings import Note
from ...reports.summary import Summary
from ...reports.summary.data import DateRange
from ...sql.rules import Rules
from ...sql.scores.reader import ScoreReader
from ..result import Result
from ..settings import Settings
from ..summary import breakdowns, data_quality, refusals, standings, verdicts
from ..summary.baseline import over_baseline
from ..summary.comparison import chosen_counts, settle_comparison
from ..summary.gates import check_gate
from ..summary.provenance import provenance
from ..summary.spotlight import spotlight


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What is known of the scores, beyond what their reader holds."""

    rules: Rules
    notes: Sequence[Note]
    fingerprints: Sequence[str]
    window: int
    """The length in periods that a gate compares with the one before."""
    models: Sequence[str] | None = None
    """Those that the user chose."""


def summarise(reader: ScoreReader, scope: Scope, settings: Settings) -> Result:
    rules, calendar = scope.rules, scope.rules.calendar
    counts = chosen_counts(reader, scope.models)
    refusals.refuse_if_misleading(counts, rules, scope.notes)
    comparison = settle_comparison(reader, rules, counts, settings.evaluation.rank_by)
    boards = standings.leaderboards(comparison)
    refusals.refuse_longer_periods(boards.scores, scope.notes)
    contests = verdicts.contests(comparison, boards.scores)
    order = list(dict.fromkeys(row.model for row in boards.scores))
    apart = standings.apart_from_leader(comparison, order[0])
    spot = spotlight(comparison, order + comparison.apart)
    slices = breakdowns.by_slice(comparison)
    summary = Summary(
        scores=boards.scores,
        verdicts=[verdicts.verdict(comparison, each) for each in contests.values()],
        rows=data_quality.row_counts(comparison, leader=order[0]),
        window=DateRange(
            period=calendar.grain, first=calendar.name(comparison.oldest), last=calendar.name(comparison.newest)
        ),
        gates=[
            check_gate(gate, comparison, contests, window=scope.window, filtered=bool(scope.models))
            for gate in settings.gates
        ],
        models=data_quality.describe_models(comparison, [*boards.scores, *apart]),
        notes=data_quality.data_notes(comparison, scope.notes),
        sales=data_quality.sales_coverage(comparison),
        apart=apart,
        baseline=over_baseline(comparison),
        pairwise=[row for each in contests.values() for row in verdicts.pairwise(each)],
        best_attainable=boards.best_attainable,
        calibration=boards.calibration,
        by_horizon=breakdowns.by_horizon(comparison),
        by_date=breakdowns.by_date(comparison),
        by_rate=slices.by_rate,
        by_stock=slices.by_stock,
        slices=slices.users,
        surprises=spot.surprises,
        costliest=spot.costliest,
        provenance=provenance(rules, settings, scope.fingerprints),
        catalog=reader.catalog,
    )
    return Result(summary, spot.traces, settings.report.title)
