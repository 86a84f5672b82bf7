"""The checks that stop a report which would mislead."""

import math
from collections import Counter

from ...metrics.findings import ALL, Note
from ...sql.errors import InputError
from ...sql.rules import Rules
from ..scoring.assembly import FORMS
from .records import Record

_TOLERATED = 0.01
_ZEROS_EXPECTED_FROM = 100
"""Among this many sales of one unit, some period would have sold none."""
_SALES_TO_JUDGE_LEVEL = 50


def refuse_if_misleading(counts: dict[str, Counter[str]], rules: Rules, notes: list[Note]) -> None:
    total = sum(counts.values(), Counter())
    scored = sum(total[form] for form in FORMS) + total["invalid"]
    absent = total["absent_row"]
    if rules.missing is None and absent > max(total["zero_actual"], _TOLERATED * (scored + absent)):
        strangers = [note.n for note in notes if note.kind == "series_without_actuals"]
        raise InputError(
            f"{absent:,} forecasts inside the span of the actuals lack a row there, and {total['zero_actual']:,} meet "
            'a zero. Say what an absent row means: missing = "zero" in [actuals] if nothing sold, or missing = '
            '"skip" if it is unknown (or pass --missing).'
            + (f" Check the ids too: {strangers[0]:,} series have no actuals at all." if strangers else "")
        )
    empty, ones = total["empty_actual"], total["single_unit"]
    if (
        rules.missing != "skip"
        and not total["zero_actual"]
        and empty > ones
        and total["single_sale"] >= _ZEROS_EXPECTED_FROM
    ):
        raise InputError(
            f"{empty:,} forecasts meet an empty actual, {ones:,} a sale of 1, and none a zero, so empty may mean that "
            'nothing sold. If so, write 0 there, or for a wide sheet set missing = "zero" in [actuals]. If those '
            'actuals are unknown, set missing = "skip" (or pass --missing).'
        )
    if total["oversold"] > _TOLERATED * (scored + total["nothing_to_sell"]):
        raise InputError(
            f"Sales exceed the `stock` for {total['oversold']:,} forecasts, over 1% of them. Stock is the units that "
            'could be sold in the period. If yours is counted at its end, set stock_at = "close" in [actuals].'
        )


def refuse_longer_periods(scores: list[Record], notes: list[Note]) -> None:
    """Dates alone do not say whether a forecast is for a day or its week, but every model's level does."""
    overall = [row for row in scores if row["segment"] == ALL and row["actual"] >= _SALES_TO_JUDGE_LEVEL]
    # Quantiles have no mean, but a median that is far too high shows as well.
    excess = [row["relative_mae" if math.isnan(row["bias"]) else "bias"] for row in overall]
    ratios = [1 + each for each in excess if not math.isnan(each)] or [1]
    for note in notes:
        if note.kind == "spaced_dates" and min(ratios) > 1.5 and max(ratios) > max(0.75 * int(note.n or 0), 3):
            grain = note.what
            raise InputError(
                f"Each forecast was read as one {grain}, but every model then forecasts at least {min(ratios):.1f} "
                f'times the sales. Say what a forecast covers, as in period = "month" or period = "{grain}" in '
                "[evaluation] (or pass --period). For any other length, add up the actuals to the same dates first."
            )
