"""The models on each total, and where the leader changes."""

import math
from dataclasses import dataclass

from ...metrics.ranking.contest import without_noise
from ..summary.scores import Score
from ..summary.verdicts import Verdict
from ..tables import MODEL, Cell, Column, Table, first_models, model_cell, score_cells
from ..text.figures import UNDEFINED, share
from ..text.wording import names, sentences
from .base import PageSection, Report
from .total_detail import TotalDetail, is_assumed_independent, overall_scores, total_detail

_STANDINGS = {"best": "is best", "ahead": "is ahead", "level": "level with others", "open": "leads, not surely"}


@dataclass(frozen=True, kw_only=True)
class TotalsView:
    grid: Table | None
    details: list[TotalDetail]


@dataclass(frozen=True)
class _Level:
    name: str
    scores: list[Score]
    verdict: Verdict
    is_ordered_for: bool = False

    @property
    def leaders(self) -> list[str]:
        """All that tie for the lead, and none on doubtful data."""
        if self.verdict.leader is None or self.verdict.standing == "doubtful":
            return []
        metric = self.verdict.metric
        return [row.model for row in self.scores if without_noise(row[metric]) == without_noise(self.scores[0][metric])]

    def differs_from(self, bottom: "_Level") -> bool:
        return bool(self.leaders and bottom.leaders) and set(self.leaders).isdisjoint(bottom.leaders)


def section(report: Report) -> PageSection | None:
    if not (totals := report.summary.totals):
        return None
    bottom = _Level("Single forecasts", report.overall.scores, report.overall.verdict)
    levels = [
        _Level(total.name, overall_scores(total), total.verdicts[0], total.by is None and not total.sent)
        for total in totals
        if total.verdicts
    ]
    return PageSection(
        name="totals",
        label="Totals",
        question="Does the winner hold for totals?",
        answer=_answer(bottom, levels) if levels else "No total could be scored.",
        view=TotalsView(
            grid=_grid(report, [bottom, *levels]) if levels else None,
            details=[total_detail(report, total) for total in totals],
        ),
        is_open=True,
    )


def _lead(models: list[str]) -> str:
    return f"{names(models)} {'lead' if len(models) > 1 else 'leads'}"


def _answer(bottom: _Level, levels: list[_Level]) -> str:
    if not bottom.leaders:
        return "The single forecasts have no leader to compare with."
    led: dict[str, list[str]] = {}
    for level in levels:
        if level.leaders and level.leaders != bottom.leaders:
            doubt = "" if level.verdict.decided or len(level.leaders) > 1 else " (not surely)"
            led.setdefault(_lead(level.leaders), []).append(f"“{level.name}”{doubt}")
    if not led:
        held = [f"“{level.name}”" for level in levels if level.leaders]
        return f"{_lead(bottom.leaders)} in {names(held, 4)} too." if held else "No total has a leader."
    joint = "but" if any(level.differs_from(bottom) for level in levels) else "and"
    others = "; ".join(f"{who} in {names(where)}" for who, where in led.items())
    return f"{_lead(bottom.leaders)} in the single forecasts, {joint} {others}."


def _cells(report: Report, level: _Level, bottom: _Level) -> dict[str, Cell]:
    tone, leaders, cells = "behind" if level.differs_from(bottom) else "ahead", level.leaders, {}
    for row, cell in zip(
        level.scores, score_cells(level.scores, report.summary.catalog[level.verdict.metric]), strict=True
    ):
        covers = ""
        if level.is_ordered_for and not math.isnan(row["service_level"]):
            assumed = ", as Poisson" if row.model in report.assumptions else ""
            covers = f"covers {share(row['service_level'])}{assumed}"
        cells[row.model] = Cell(cell.text, covers, tone if row.model in leaders else "")
    return cells


def _verdict_cell(level: _Level) -> Cell:
    if len(leaders := level.leaders) != 1:
        return Cell("a tie" if leaders else "no winner")
    return model_cell(leaders[0], _STANDINGS[level.verdict.standing] if len(level.scores) > 1 else "is the only model")


def _grid(report: Report, levels: list[_Level]) -> Table:
    summary, columns = report.summary, [_cells(report, level, levels[0]) for level in levels]
    cells = [cell for column in columns for cell in column.values()]
    notes = ["Lower is better. Each column's leader is shaded, in orange where the leader changes."]
    if any(cell.remark for cell in cells):
        percent = 100 * summary.provenance.settings.service_level
        notes.append(f"“Covers” is how often an order for a {percent:g}% service level would have covered the total.")
    if any("≈" in cell.text for cell in cells):
        notes.append("≈ marks an estimate.")
    if any(map(is_assumed_independent, summary.totals)):
        notes.append("Some periods were added as independent; each total says for which models.")
    table = Table(
        title="Models by total",
        columns=[MODEL, *(Column(level.name, summary.catalog[level.verdict.metric].label) for level in levels)],
        rows=[
            [model_cell(model), *(column.get(model, Cell(UNDEFINED)) for column in columns)]
            for model in dict.fromkeys(model for column in columns for model in column)
        ],
        footer=[[Cell("Verdict"), *map(_verdict_cell, levels)]],
        note=sentences(*notes),
    )
    return first_models(table)
