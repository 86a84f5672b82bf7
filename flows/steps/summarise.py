"""The summarise step: from scores to the summary. `compare`, `run`, `backfill` and `report` all end here."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...metrics.findings import Note
from ...reports.summary import Summary
from ...reports.summary.data import DateRange
from ...reports.summary.verdicts import Doubt
from ...sql.errors import InputError
from ...sql.rules import Rules
from ...sql.scores.frames import ScoreFrames
from ...sql.scores.reader import ScoreReader
from ..result import Result
from ..settings import Settings
from ..summary import breakdowns, data_quality, refusals, spotlight, standings
from ..summary.attainable import attainable
from ..summary.baseline import over_baseline
from ..summary.comparison import Comparison, chosen_counts, settle_comparison
from ..summary.conclusions import conclude
from ..summary.exploring import explore
from ..summary.provenance import provenance
from ..summary.value_added import value_added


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
    doubts: Sequence[Doubt] = ()
    """For a total, those of the rows that it adds up."""


def summarise(reader: ScoreReader, scope: Scope, settings: Settings) -> Result:
    summary, comparison = summary_of(reader, scope, settings)
    frames = ScoreFrames.of(reader, settings.memory_limit)
    return Result(summary, explore(comparison, summary), settings.report.title, frames)


def summary_of(reader: ScoreReader, scope: Scope, settings: Settings) -> tuple[Summary, Comparison]:
    rules, calendar = scope.rules, scope.rules.calendar
    counts = chosen_counts(reader, scope.models)
    if not counts.by_model and (rules.horizons or rules.only):
        raise InputError("After `horizons` and `only`, no forecast is left. Check their values against the data.")
    refusals.refuse_if_misleading(counts, rules, scope.notes)
    comparison = settle_comparison(reader, rules, counts, settings.evaluation.rank_by)
    boards = standings.leaderboards(comparison)
    refusals.refuse_longer_periods(boards.scores, scope.notes)
    filtered = bool(scope.models or settings.evaluation.models)
    found = conclude(
        comparison,
        boards.scores,
        settings,
        notes=scope.notes,
        window=scope.window,
        filtered=filtered,
        inherited=scope.doubts,
    )
    order = list(dict.fromkeys(row.model for row in boards.scores))
    apart = standings.apart_from_leader(comparison, order[0])
    slices, horizons = breakdowns.by_slice(comparison), breakdowns.sums_along(comparison, "horizon")
    summary = Summary(
        scores=boards.scores,
        verdicts=found.verdicts,
        doubts=found.doubts,
        decisions=found.decisions,
        value_added=value_added(comparison, settings.evaluation.value_added),
        rows=data_quality.row_counts(comparison, leader=order[0]),
        window=DateRange(
            period=calendar.grain, first=calendar.name(comparison.oldest), last=calendar.name(comparison.newest)
        ),
        gates=found.gates,
        models=data_quality.describe_models(comparison, [*boards.scores, *apart]),
        notes=data_quality.data_notes(comparison, scope.notes),
        sales=data_quality.sales_coverage(comparison),
        apart=apart,
        baseline=over_baseline(comparison),
        pairwise=found.pairwise,
        best_attainable=attainable(comparison),
        calibration=boards.calibration,
        by_horizon=breakdowns.by_horizon(comparison, horizons),
        by_lag=breakdowns.by_lag(comparison, horizons, settings.report.lags),
        by_date=breakdowns.by_date(comparison),
        by_rate=slices.by_rate,
        by_stock=slices.by_stock,
        slices=slices.users,
        slice_values=slices.values,
        surprises=spotlight.surprises(comparison, order + comparison.apart),
        costliest=spotlight.costliest(comparison, order[0]),
        provenance=provenance(rules, settings, scope.fingerprints),
        catalog=reader.catalog,
    )
    return summary, comparison
