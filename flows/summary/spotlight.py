"""The outcomes that surprised each model, and the series that cost the most."""

from ...metrics.catalog import Metric
from ...reports.summary.spotlight import CostlySeries, Surprise
from ...sql.scores.tables import SURPRISES_KEPT
from .comparison import Comparison

COSTLIEST_KEPT = 6
"""Two rows of cards. The explorer lists the rest."""


def cost_metric(comparison: Comparison) -> Metric:
    """A series' cost is an error in units, which most other metrics are not."""
    return comparison.metric if comparison.metric.name in ("wis", "wape") else comparison.catalog["mrps"]


def surprises(comparison: Comparison, order: list[str]) -> list[Surprise]:
    """By model, those of the newest period and then the earlier ones, each from the furthest out."""
    name, places = comparison.rules.calendar.name, {model: place for place, model in enumerate(order)}
    table = comparison.reader.ask("surprises", models=order, newest=comparison.newest, limit=SURPRISES_KEPT)
    return [
        Surprise(
            **row,
            date=name(row["period"]),
            origin=None if row["horizon"] is None else name(row["period"] - row["horizon"]),
        )
        for row in sorted(table.to_pylist(), key=lambda row: places[row["model"]])
    ]


def costliest(comparison: Comparison, leader: str) -> list[CostlySeries]:
    loss = cost_metric(comparison).sums[0].name
    table = comparison.reader.ask("costliest", comparison.common, model=leader, loss=loss, limit=COSTLIEST_KEPT)
    return [CostlySeries(model=leader, **row) for row in table.to_pylist()]
