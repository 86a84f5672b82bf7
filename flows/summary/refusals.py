"""The checks that stop a report which would mislead."""

import math
from collections import Counter
from collections.abc import Sequence

from ...metrics.findings import ALL, Count, CountKind, Exclusion, Form, Note, NoteKind, SalesCount
from ...reports.summary.scores import Score
from ...sql.errors import InputError
from ...sql.rules import Rules
from ...sql.scores.reader import Counts

_TOLERATED = 0.01
"""Up to this share of the forecasts, odd rows are stray ones, and not the way that the feed works."""
_ZEROS_EXPECTED_FROM = 100
"""Among this many sales of one unit, some period would have sold none."""
_SALES_TO_JUDGE_LEVEL = 50
"""On fewer units, chance alone can make a forecast look several times too high."""
_ALL_TOO_HIGH, _ONE_FAR_TOO_HIGH, _MOST_OF_GAP = 1.5, 3, 0.75
"""As multiples of the sales: no sound model is that high, but one that covers the gap between dates is."""


def refuse_if_misleading(counts: Counts, rules: Rules, notes: Sequence[Note]) -> None:
    total: Counter[CountKind] = sum(counts.by_model.values(), Counter())
    scored = sum(total[form] for form in Form) + total[Exclusion.INVALID]
    absent = total[Count.ABSENT_ROW]
    if rules.missing is None and absent > max(total[Count.ZERO_ACTUAL], _TOLERATED * (scored + absent)):
        strangers = [note.n for note in notes if note.kind == NoteKind.SERIES_WITHOUT_ACTUALS]
        raise InputError(
            f"{absent:,} forecasts inside the span of the actuals lack a row there, and {total[Count.ZERO_ACTUAL]:,} "
            'meet a zero. Say what an absent row means: missing = "zero" in [actuals] if nothing sold, or missing = '
            '"skip" if it is unknown (or pass --missing).'
            + (f" Check the ids too: {strangers[0]:,} series have no actuals at all." if strangers else "")
        )
    empty, ones = total[Count.EMPTY_ACTUAL], total[Count.SINGLE_UNIT]
    if (
        rules.missing != "skip"
        and not total[Count.ZERO_ACTUAL]
        and empty > ones
        and counts.sales[SalesCount.SINGLE_SALE] >= _ZEROS_EXPECTED_FROM
    ):
        raise InputError(
            f"{empty:,} forecasts meet an empty actual, {ones:,} a sale of 1, and none a zero, so empty may mean that "
            'nothing sold. If so, write 0 there, or for a wide sheet set missing = "zero" in [actuals]. If those '
            'actuals are unknown, set missing = "skip" (or pass --missing).'
        )
    if total[Count.OVERSOLD] > _TOLERATED * (scored + total[Exclusion.NOTHING_TO_SELL]):
        raise InputError(
            f"Sales exceed the `stock` for {total[Count.OVERSOLD]:,} forecasts, over {_TOLERATED:.0%} of them. Stock "
            'is the units that could be sold in the period. If yours is counted at its end, set stock_at = "close" '
            "in [actuals]."
        )


def refuse_longer_periods(scores: list[Score], notes: Sequence[Note]) -> None:
    """Dates alone do not say whether a forecast is for a day or its week, but every model's level does."""
    overall = [row for row in scores if row.segment == ALL and row.actual >= _SALES_TO_JUDGE_LEVEL]
    # Quantiles have no mean, but a median that is far too high shows as well.
    excess = [row["relative_mae" if math.isnan(row["bias"]) else "bias"] for row in overall]
    ratios = [1 + each for each in excess if not math.isnan(each)] or [1]
    for note in notes:
        whole_gap = max(_MOST_OF_GAP * (note.n or 0), _ONE_FAR_TOO_HIGH)
        if note.kind == NoteKind.SPACED_DATES and min(ratios) > _ALL_TOO_HIGH and max(ratios) > whole_gap:
            grain = note.what
            raise InputError(
                f"Each forecast was read as one {grain}, but every model then forecasts at least {min(ratios):.1f} "
                f'times the sales. Say what a forecast covers, as in period = "month" or period = "{grain}" in '
                "[evaluation] (or pass --period)."
            )
