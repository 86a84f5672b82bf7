"""The models on each total, and where the winner changes."""

import math
from dataclasses import dataclass, replace

from ...metrics.findings import ALL
from ..summary.scores import Score
from ..summary.totals import TotalScores
from ..summary.verdicts import Verdict
from ..tables import MODEL, Cell, Column, Table, first_models, given, model_cell, models_table, score_cells
from ..text import verdicts
from ..text.figures import UNDEFINED, share, shown_metrics, units
from ..text.wording import label, names, seen_from, sentences
from .data import accounting
from .leaderboard import ranking_table
from .report import Report, Section

_OF_POINTS = ("wape", "bias", "rmse", "mase", "rmsse")
_OF_ORDERS = ("coverage_80", "service_level", "expected_service_level")
_METHODS = {
    "paths": "sample paths added by draw",
    "independent": "added as independent",
    "sorted_draws": "sorted draws, added as independent",
    "points": "",
}
_STANDINGS = {"best": "is best", "ahead": "is ahead", "level": "level", "open": "leads, not surely"}


@dataclass(frozen=True, kw_only=True)
class TotalDetail:
    name: str
    headline: str
    sentences: list[str]
    tables: list[Table]


@dataclass(frozen=True, kw_only=True)
class TotalsView:
    grid: Table | None
    details: list[TotalDetail]


def section(report: Report) -> Section | None:
    if not (totals := report.summary.totals):
        return None
    scored = [total for total in totals if total.verdicts]
    return Section(
        name="totals",
        label="Totals",
        question="Does the winner hold for totals?",
        answer=_answer(report, scored),
        view=TotalsView(grid=_grid(report, scored) if scored else None, details=[_detail(report, t) for t in totals]),
        is_open=True,
    )


def _overall(total: TotalScores) -> list[Score]:
    return [row for row in total.scores if row.segment == ALL]


def _leader(verdict: Verdict) -> str | None:
    return None if verdict.standing == "doubtful" else verdict.leader


def _answer(report: Report, totals: list[TotalScores]) -> str:
    bottom = _leader(report.overall.verdict)
    if not totals:
        return "No total could be scored."
    if bottom is None:
        return "The single forecasts have no leader to compare with."
    held, changes = [], []
    for total in totals:
        leader, standing = _leader(total.verdicts[0]), total.verdicts[0].standing
        if leader == bottom:
            held.append(f"“{total.name}”")
        elif leader:
            changes.append(f"{leader} leads “{total.name}”" + ("" if standing == "best" else " (not surely)"))
    if changes:
        return f"{bottom} leads the single forecasts, but {names(changes, 4)}."
    return f"{bottom} also leads {names(held, 4)}." if held else "No total has a leader."


def _grid(report: Report, totals: list[TotalScores]) -> Table:
    bottom = _leader(report.overall.verdict)
    levels = [("Single forecasts", report.overall.scores, report.overall.verdict, False)]
    levels += [
        (total.name, _overall(total), total.verdicts[0], total.by is None and not total.sent) for total in totals
    ]
    models = list(dict.fromkeys(row.model for _, scores, _, _ in levels for row in scores))
    columns, cells, footer = [MODEL], [[model_cell(model) for model in models]], [Cell("Verdict")]
    for name, scores, verdict, is_ordered in levels:
        metric, leader = report.summary.catalog[verdict.metric], _leader(verdict)
        own = {}
        for row, cell in zip(scores, score_cells(scores, metric), strict=True):
            covered = is_ordered and not math.isnan(row["service_level"])
            covers = f"covers {share(row['service_level'])}" + ", as Poisson" * (row.model in report.assumptions)
            tone = "" if row.model != leader else "ahead" if bottom in (None, leader) else "behind"
            own[row.model] = Cell(cell.text, covers * covered, tone)
        columns.append(Column(name, metric.label))
        cells.append([own.get(model, Cell(UNDEFINED)) for model in models])
        standing = _STANDINGS.get(verdict.standing, "") if verdict.runner_up else "is the only model"
        footer.append(model_cell(leader, standing) if leader else Cell("no winner"))
    level = f"{100 * report.summary.provenance.settings.service_level:g}%"
    note = sentences(
        "Lower is better. Each column's leader is shaded, in orange where the leader changes.",
        f"“Covers” is how often an order for a {level} service level would have covered the total."
        * any(cell.remark for column in cells for cell in column),
        "≈ marks an estimate." * any("≈" in cell.text for column in cells[1:] for cell in column),
        "Periods were added as independent for some models; each total says which." * any(map(_assumes, totals)),
    )
    rows = list(map(list, zip(*cells, strict=True)))
    return first_models(Table(title="Models by total", columns=columns, rows=rows, footer=[footer], note=note))


def _assumes(total: TotalScores) -> bool:
    return any(each.method in ("independent", "sorted_draws") for each in total.adding)


def _detail(report: Report, total: TotalScores) -> TotalDetail:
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
        if of_segments[1:]
    ]
    if _assumes(total):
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


def _scores(report: Report, total: TotalScores) -> list[Table | None]:
    scores, has_ranges = _overall(total), total.by is None or total.sent
    others = [metric.name for metric in shown_metrics(report.summary)] if has_ranges else _OF_POINTS
    metrics = report.metrics(total.verdicts[0].metric, *(each.name for each in given(scores, report.metrics(*others))))
    remarks = {
        each.model: ", ".join(filter(None, [_METHODS[each.method], "estimated from quantiles" * each.from_quantiles]))
        for each in total.adding
    }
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
