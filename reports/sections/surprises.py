"""The outcomes that lay furthest out in each model's forecasts."""

import math
from dataclasses import dataclass

from ...metrics.findings import Form
from ..charts.traces import origin_chart
from ..summary.spotlight import Surprise
from ..tables import Cell, Column, Table
from ..text.figures import RAREST, UNDEFINED, odds, roughly, units
from ..text.periods import date_text
from .base import Absent, PageSection, Report
from .cards import Card, band_name, series_link

_CARDS = 3
"""One row for the newest period, and one for the earlier ones. The tables have all."""
_MODELS = 30
"""As many as the explorer holds."""
_BOUNDED = {Form.QUANTILES, Form.SAMPLES}
"""These say only that an outcome lay beyond one of their values."""


@dataclass(frozen=True, kw_only=True)
class SurprisesView:
    model: str
    band: str
    cards: dict[str, list[Card]]
    """By heading."""
    tables: dict[str, Table]
    """By model."""
    left_out: int


def section(report: Report) -> PageSection | Absent:
    by_model: dict[str, list[Surprise]] = {}
    for row in report.summary.surprises:
        by_model.setdefault(row.model, []).append(row)
    if not by_model:
        return Absent("Surprises", "No sale lay outside the 80% range of a forecast.")
    model, own = next(iter(by_model.items()))
    groups = {
        f"The newest {report.period}": [row for row in own if row.is_newest],
        "Before that": [row for row in own if not row.is_newest],
    }
    first = own[0]
    expected = f"where {model} expected {_expected(first)}" if _has_point(first) else f"which surprised {model}"
    return PageSection(
        name="surprises",
        label="Surprises",
        question="What came as a surprise?",
        answer=f"Series {first.series_id} sold {units(first.actual)}{_when(report, first)}, {expected}.",
        view=SurprisesView(
            model=model,
            band=band_name(report, model),
            cards={heading: [_card(report, row) for row in rows[:_CARDS]] for heading, rows in groups.items() if rows},
            tables={name: _table(report, rows) for name, rows in list(by_model.items())[:_MODELS]},
            left_out=max(len(by_model) - _MODELS, 0),
        ),
    )


def _when(report: Report, row: Surprise) -> str:
    if row.date is None:
        return ""
    if isinstance(row.date, int):
        return f" in {date_text(row.date)}"
    return {"day": " on ", "hour": " at "}.get(report.period, f" in the {report.period} of ") + date_text(row.date)


def _has_point(row: Surprise) -> bool:
    return not (math.isnan(row.mean) and math.isnan(row.median))


def _expected(row: Surprise) -> str:
    return roughly(row.median if math.isnan(row.mean) else row.mean)


def _chance(report: Report, row: Surprise) -> str:
    if not report.states_spread(row.model):
        return "none stated"
    if row.kind == "impossible":
        return "called impossible"
    if math.isnan(row.chance):
        return UNDEFINED
    return ("at most " if report.forms[row.model] & _BOUNDED and row.chance >= RAREST else "") + odds(row.chance)


def _link(report: Report, row: Surprise) -> str:
    view = {} if row.origin is None else {"origin": str(row.origin).replace("T", " ")}
    return series_link(report, row.series_id, model=row.model, **view)


def _card(report: Report, row: Surprise) -> Card:
    origin = "" if row.origin is None else f" from the origin {date_text(row.origin)}"
    if report.states_spread(row.model):
        side = "little" if row.actual < row.median else "much"
        chance = f"Chance of selling that {side}: {_chance(report, row)}."
    else:
        chance = "It sent one number, and so gave no chance."
    return Card(
        series_id=row.series_id,
        link=_link(report, row),
        headline=f"Sold {units(row.actual)}{_when(report, row)}",
        detail=f"{f'Expected {_expected(row)}' if _has_point(row) else 'Forecast'}{origin}. {chance}",
        chart=origin_chart(report.explorer, row, report.colours[row.model]),
    )


def _table(report: Report, rows: list[Surprise]) -> Table:
    return Table(
        title=f"Least expected by {rows[0].model}",
        columns=[
            *(Column(name, is_text=True) for name in ("Series", "Date", "Origin")),
            Column("Sold", "units"),
            Column("Expected", "units"),
            Column("Chance", "of so far out"),
        ],
        rows=[
            [
                Cell(row.series_id, link=_link(report, row)),
                Cell(date_text(row.date) or UNDEFINED, "newest" if row.is_newest else ""),
                Cell(date_text(row.origin) or UNDEFINED),
                Cell(units(row.actual)),
                Cell(_expected(row)),
                Cell(_chance(report, row), value=row.chance),
            ]
            for row in rows
        ],
    )
