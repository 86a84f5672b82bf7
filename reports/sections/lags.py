"""Models by lag, as teams report them."""

from ..summary.scores import ByHorizon
from ..tables import MODEL, Cell, Column, Table, first_models, given, model_cell, score_cells
from ..text.figures import UNDEFINED
from ..text.periods import counted
from ..text.wording import names, sentences
from .base import Report, Segment


def lag_tables(report: Report, segment: Segment) -> list[Table]:
    """One for the ranking metric, and one for WAPE. Lags that were not asked for need a second one to be news."""
    rows, asked = segment.own(report.summary.by_lag), report.summary.provenance.settings.lags
    by_lag: dict[int, list[ByHorizon]] = {lag: [] for lag in asked}
    for row in rows:
        by_lag.setdefault(row.horizon, []).append(row)
    if len(by_lag) < 2 and not asked:
        return []
    empty = [str(lag) for lag, own in by_lag.items() if not own]
    note = sentences(
        f"The lag is the number of {report.period}s from a forecast's origin to its date.",
        f"No compared forecast has the lag {names(empty, len(empty))}." if empty else None,
    )
    tables = []
    for metric in given(rows or segment.scores, report.metrics(report.comparable(rows).name, "wape")):
        cells = [
            dict(zip((row.model for row in own), score_cells(own, metric), strict=True)) for own in by_lag.values()
        ]
        table = Table(
            title=f"{metric.label} by lag",
            columns=[
                MODEL,
                *(Column(f"Lag {lag}", counted(own[0].n if own else 0, "forecast")) for lag, own in by_lag.items()),
            ],
            rows=[
                [model_cell(model), *(column.get(model, Cell(UNDEFINED)) for column in cells)]
                for model in segment.models
            ],
            note=note,
        )
        tables.append(first_models(table))
    return tables
