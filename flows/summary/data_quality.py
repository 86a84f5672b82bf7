"""What was read, compared and left out."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...metrics.catalog import Metric
from ...metrics.findings import Count, Exclusion, Note, NoteKind, SalesCount
from ...metrics.ranking.common_rows import count_cases
from ...reports.summary.data import ModelFacts, RowCount, Sales
from ...reports.summary.scores import ModelScores
from ...sql.errors import listed
from ...sql.scores.tables import column_names
from .comparison import Comparison

_NOTED = (
    Count.NEGATIVE_MEAN,
    Count.CROSSED,
    Count.REPEATED_ROW,
    Count.REPEATED_ACTUAL,
    Count.FRACTIONAL_ACTUAL,
    Count.SOLD_OUT,
    Count.OVERSOLD,
    Count.NO_STOCK,
    Count.NO_WEIGHT,
)
_OF_THE_REST = (NoteKind.DATES_WITHOUT_FORECASTS, NoteKind.SERIES_WITHOUT_ACTUALS)
"""Where the user chose a part of the data, these may speak of what was not chosen."""
_SALES_DECIMALS = 3
"""Two sums of the same sales differ in their last digits."""


def row_counts(comparison: Comparison, *, leader: str) -> list[RowCount]:
    rows, common = [], count_cases(comparison.common)
    for model in comparison.models:
        counts = comparison.counts.by_model[model]
        compared = common if model in comparison.ranked else count_cases(comparison.made_by(model, leader))
        excluded = {kind: counts[kind] for kind in Exclusion}
        excluded[Exclusion.NOT_SHARED] = sum(comparison.forms(model).values()) - compared
        excluded = {kind: n for kind, n in excluded.items() if n}
        rows.append(RowCount(model=model, read=counts[Count.READ], compared=compared, excluded=excluded))
    return rows


def _why_unavailable(comparison: Comparison, model: str, metric: Metric) -> str | None:
    if any(name in comparison.reader.lacking for name in column_names(metric.sums)):
        return "some dates were scored before it existed"
    counts = comparison.counts.by_model[model]
    return next((reason for kind, reason in metric.unavailable_for.items() if counts[kind]), None)


def describe_models(comparison: Comparison, scores: Sequence[ModelScores]) -> list[ModelFacts]:
    """Each model's forms, which of its scores are estimates, and why it lacks others."""
    overall = {row.model: row for row in reversed(scores)}
    return [
        ModelFacts(
            model=model,
            forms=comparison.forms(model),
            estimated=comparison.estimated(model),
            unavailable={
                name: reason
                for name, metric in comparison.catalog.items()
                if model in overall
                and math.isnan(overall[model][name])
                and (reason := _why_unavailable(comparison, model, metric))
            },
        )
        for model in comparison.models
    ]


def data_notes(comparison: Comparison, source_notes: Sequence[Note]) -> list[Note]:
    models, counts, rules = comparison.models, comparison.counts, comparison.rules
    notes = [note for note in source_notes if note.model in (None, *models)]
    kinds = {count: NoteKind[count.name] for count in _NOTED}
    if rules.missing == "zero":
        kinds[Count.ABSENT_ROW] = NoteKind.FILLED_ZERO
    for count, kind in kinds.items():
        notes += [Note(kind=kind, model=model, n=n) for model in models if (n := counts.by_model[model][count])]
    notes += [
        Note(kind=NoteKind.NO_SCALE, model=model, n=n)
        for model in models
        if 0 < (n := counts.by_model[model][Count.NO_SCALE]) < sum(comparison.forms(model).values())
    ]
    spellings = defaultdict(list)
    for model in models:
        spellings[unicodedata.normalize("NFKC", model).casefold().strip(" .")].append(model)
    notes += [
        Note(kind=NoteKind.LOOKALIKE_MODELS, what=listed(alike), n=len(alike))
        for alike in spellings.values()
        if alike[1:]
    ]
    if negatives := int(counts.sales[SalesCount.NEGATIVE_ACTUAL]):
        notes.append(Note(kind=NoteKind.RETURN_LINE if rules.transactions else NoteKind.NEGATIVE_ACTUAL, n=negatives))
    notes += _notes_on_dates(comparison)
    return [note for note in notes if note.kind not in _OF_THE_REST] if rules.horizons or rules.only else notes


def _notes_on_dates(comparison: Comparison) -> list[Note]:
    """Where the scores say less about the window than its two ends suggest."""
    reader, calendar, notes = comparison.reader, comparison.rules.calendar, []
    if n := int(comparison.counts.sales[SalesCount.THIN_SALES]):
        last = int(reader.periods_with(SalesCount.THIN_SALES)[-1])
        notes.append(Note(kind=NoteKind.THIN_SALES, what=calendar.name(last), n=n))
    forecast = reader.between(comparison.oldest, comparison.newest).periods_with(Count.READ)
    gaps = np.diff(forecast) - 1
    # Forecasts that are always some periods apart have no gap.
    if gaps.size and (long := gaps[gaps >= calendar.week + np.median(gaps)]).size:
        after = calendar.name(int(forecast[gaps.argmax()]))
        notes.append(Note(kind=NoteKind.DATES_WITHOUT_FORECASTS, what=after, n=int(long.sum())))
    first, last = min(each.oldest for each in comparison.common), max(each.newest for each in comparison.common)
    if (lost := comparison.newest - last + first - comparison.oldest) > calendar.week:
        shared = f"{calendar.name(first)} to {calendar.name(last)}"
        notes.append(Note(kind=NoteKind.DATES_NOT_SHARED, what=shared, n=lost))
    return notes


def sales_coverage(comparison: Comparison) -> Sales:
    sales = comparison.counts.sales
    unforecast = round(sales[SalesCount.SALES] - sales[SalesCount.SALES_FORECAST], _SALES_DECIMALS)
    return Sales(total=sales[SalesCount.SALES] - min(unforecast, 0), unforecast=max(unforecast, 0))
