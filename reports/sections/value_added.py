"""The stair steps from one forecast to the next."""

from collections.abc import Sequence

from ..summary.scores import ValueAdded
from ..tables import Cell, Column, Table, gain_cell, model_cell, value_cell
from ..text.figures import UNDEFINED, gain, share, units
from ..text.wording import names, value_added_sentence
from .base import Absent, PageSection, Report


def section(report: Report) -> PageSection | Absent | None:
    summary = report.summary
    if not (steps := report.overall.own(summary.value_added)):
        asked = summary.provenance.settings.value_added
        return (
            Absent("Value added", f"No two successive steps of {names(asked, 6)} share a forecast.") if asked else None
        )
    return PageSection(
        name="value_added",
        label="Value added",
        question="Does each step add value?",
        answer=value_added_sentence(steps, summary),
        view={segment.name: _table(report, segment.own(summary.value_added)) for segment in report.segments},
        is_open=True,
    )


def _on_part(skill: float, part: float, n: int) -> Cell:
    return Cell(gain(skill), f"{share(part)} of the rows", value=skill) if n else Cell(UNDEFINED, "none")


def _table(report: Report, steps: Sequence[ValueAdded]) -> Table:
    metric = report.metric
    return Table(
        title="Value added",
        columns=[
            Column("Step", is_text=True),
            Column("Forecasts"),
            Column("Before", metric.label),
            Column("After", metric.label),
            Column("Gain", "higher is better"),
            Column("Numbers changed"),
            Column("Gain where raised"),
            Column("Gain where lowered"),
        ],
        rows=[
            [
                model_cell(step.model, f"after {step.against}"),
                Cell(units(step.n)),
                value_cell(metric, step.reference_score),
                value_cell(metric, step.score),
                gain_cell(step.skill),
                Cell(share(step.changed)),
                _on_part(step.raised_skill, step.raised, step.raised_n),
                _on_part(step.lowered_skill, step.lowered, step.lowered_n),
            ]
            for step in steps
        ],
        note="Each step is set against the one before, on the forecasts that both made. A gain below zero means that "
        "the step did harm. These gains are not tested against chance.",
    )
