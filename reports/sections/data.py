"""What was read, what was left out, and what should worry a reader."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...metrics.findings import ALL, Exclusion
from ..summary.data import ModelFacts, RowCount
from ..tables import MODEL, Cell, Column, Table, first_models, model_cell
from ..text import notes, verdicts
from ..text.figures import share, units
from ..text.periods import counted
from ..text.wording import form_names, names, sentences
from .base import PageSection, Report


@dataclass(frozen=True, kw_only=True)
class DataView:
    warnings: list[str]
    table: Table
    facts: list[str]


def section(report: Report) -> PageSection:
    summary, places = report.summary, {model: place for place, model in enumerate(report.colours)}
    doubts, warnings = verdicts.doubts_to_mend(summary), notes.warnings(summary)
    harmless = [doubt for doubt in summary.doubts if doubt.segment == ALL and not doubt.explains_lead]
    facts = [_on_sales(report), *map(verdicts.doubt_sentence, harmless)]
    if report.assumptions:
        facts.append(
            f"{names(list(report.assumptions))} sent one number for each forecast, which is read as the mean of a "
            "Poisson distribution. To give another spread, add a size or a variance."
        )
    facts += [note for note in notes.grouped_notes(summary) if note not in warnings]
    rows = sorted(summary.rows, key=lambda row: places[row.model])
    compared = share(sum(row.compared for row in rows) / sum(row.read for row in rows))
    troubles = [counted(len(found), noun) for found, noun in ((doubts, "doubt"), (warnings, "warning")) if found]
    return PageSection(
        name="data",
        label="Data",
        question="Can I trust this data?",
        answer=f"{names(troubles) or 'No warning'}. {compared} of the forecasts that were read are compared.",
        view=DataView(warnings=doubts + warnings, table=accounting(rows, summary.models), facts=facts),
        is_open=bool(troubles),
        warns=bool(troubles),
    )


def _on_sales(report: Report) -> str:
    sales = report.summary.sales
    if not sales.unforecast:
        return f"On the dates with forecasts, all {units(sales.total)} units sold had one."
    missed = f"{units(sales.unforecast)} of the {units(sales.total)} units sold"
    return f"On the dates with forecasts, nobody forecast {missed} ({share(sales.unforecast / sales.total)})."


def accounting(rows: Sequence[RowCount], models: Sequence[ModelFacts]) -> Table:
    """Read, less each kind of exclusion, equals compared."""
    forms = {facts.model: form_names(facts.forms) for facts in models}
    kinds = {kind: notes.EXCLUSIONS[kind] for kind in Exclusion if any(kind in row.excluded for row in rows)}
    table = Table(
        title="Forecasts read and compared",
        columns=[
            MODEL,
            Column("Read"),
            *(Column(f"−\xa0{name}") for name, _ in kinds.values()),
            Column("=\xa0Compared"),
        ],
        rows=[
            [
                model_cell(row.model, forms.get(row.model, "")),
                Cell(units(row.read)),
                *(Cell(units(row.excluded.get(kind, 0))) for kind in kinds),
                Cell(units(row.compared), share(row.compared / row.read) if row.read else ""),
            ]
            for row in rows
        ],
        note=sentences(
            "Models are compared only on the forecasts that all of them made." if len(rows) > 1 else None,
            *(f"{name}: {meaning}." for name, meaning in kinds.values()),
        ),
    )
    return first_models(table)
