"""What one total opens to."""

from dataclasses import dataclass, replace

from ...metrics.findings import ALL
from ..summary.scores import Score
from ..summary.totals import Adding, TotalScores
from ..tables import MODEL, Cell, Column, Table, first_models, given, model_cell, models_table
from ..text import verdicts
from ..text.figures import share, shown_metrics, units
from ..text.wording import label, seen_from, sentences
from .base import Report
from .data import accounting
from .leaderboard import ranking_table

_OF_POINTS = ("wape", "bias", "rmse", "mase", "rmsse")
_OF_ORDERS = ("coverage_80", "service_level", "expected_service_level")
_METHODS = {
    "paths": "sample paths added by draw",
    "independent": "added as independent",
    "sorted_draws": "sorted draws, added as independent",
    "points": "",
}


@dataclass(frozen=True, kw_only=True)
class TotalDetail:
    name: str
    headline: str
    sentences: list[str]
    tables: list[Table]


def overall_scores(total: TotalScores) -> list[Score]:
    return [row for row in total.scores if row.segment == ALL]


def is_assumed_independent(total: TotalScores) -> bool:
    return any(each.method in ("independent", "sorted_draws") for each in total.adding)


def total_detail(report: Report, total: TotalScores) -> TotalDetail:
    # A total's forms are ours, and would not be recognised by those who sent its parts.
    counts = [accounting(total.rows, total.models if total.sent else [])] if total.rows else []
    if not total.verdicts:
        return TotalDetail(name=total.name, headline="Not scored", sentences=[total.reason or ""], tables=counts)
    summary = seen_from(total, report.summary)
    verdict, *of_segments = total.verdicts
    found = [sentences(verdicts.evidence(verdict, summary), verdicts.wins(verdict))]
    found += [
        f"{report.names.get(each.segment, (each.segment,))[0]}: {verdicts.verdict_sentence(each, summary)}"
        for each in of_segments
        if len(of_segments) > 1
    ]
    found += [verdicts.decision_sentence(each, summary) for each in total.decisions if each.segment == ALL]
    found += verdicts.doubts_to_mend(summary)
    if is_assumed_independent(total):
        found.append(
            "Most ordering systems take periods as independent, and so does this. If busy periods come together, "
            "the total's range is too narrow, which its coverage shows."
        )
    if total.by is not None and not total.sent:
        found.append("Over series only the points are added, so there is no range to check.")
    if total.parts_left_out:
        found.append(f"{units(total.parts_left_out)} parts lack an actual or a forecast, and are in neither sum.")
    tables = [*_scores(report, total), _coherence(total), *counts]
    headline = verdicts.headline(verdict)
    return TotalDetail(name=total.name, headline=headline, sentences=found, tables=list(filter(None, tables)))


def _how_added(adding: Adding) -> str:
    estimate = "estimated from quantiles" if adding.from_quantiles else ""
    return ", ".join(filter(None, [_METHODS[adding.method], estimate]))


def _scores(report: Report, total: TotalScores) -> list[Table | None]:
    scores, has_ranges = overall_scores(total), total.by is None or total.sent
    others = [metric.name for metric in shown_metrics(report.summary)] if has_ranges else _OF_POINTS
    metrics = report.metrics(total.verdicts[0].metric, *(each.name for each in given(scores, report.metrics(*others))))
    remarks = {each.model: _how_added(each) for each in total.adding}
    board = ranking_table(scores, metrics, [row for row in total.baseline if row.segment == ALL], remarks)
    tables: list[Table | None] = [first_models(replace(board, title=f"Ranked by {label(metrics[0])}"))]
    if has_ranges:
        orders = report.metrics(*_OF_ORDERS)
        tables.append(models_table("Would orders have held?", scores, orders, remarks=report.assumptions))
    return tables


def _coherence(total: TotalScores) -> Table | None:
    if not total.coherence:
        return None
    return Table(
        title="Do the levels add up?",
        columns=[MODEL, Column("Totals"), Column("Gap to the parts", "best at 0"), Column("Net excess", "best at 0")],
        rows=[
            [model_cell(row.model), Cell(units(row.n)), Cell(share(row.gap)), Cell(share(row.excess, signed=True))]
            for row in total.coherence
        ],
        note="How far each total that a model sent is from the sum of its own parts, as a share of that sum.",
    )
