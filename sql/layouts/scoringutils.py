"""The scoringutils format: `observed` and `predicted`, and every other column identifies the forecast."""

from ..session import Session
from .base import Layout, keys, used
from .mapping import Mapping
from .table import Table


def _mappings(session: Session, table: Table) -> list[Mapping]:
    predicted = table.find("predicted")
    if not predicted or "mean" in table.spec.columns or "point" in table.spec.columns:
        return []
    columns = keys(
        table,
        model=("model_id",),
        origin=("forecast_date", "reference_date", "origin_date"),
        date=("target_end_date", "target_date"),
        actual=("observed",),
    )
    columns |= {ours: table.pick(ours) for ours in ("quantile_level", "sample_id")}
    columns["value" if columns["quantile_level"] or columns["sample_id"] else "mean"] = [predicted]
    columns["target"] = table.pick("target", "target_type")
    unit = table.others(used(columns), "horizon", "location_name", *table.slices)
    columns["series_id"] = columns["series_id"] or unit
    return [Mapping(table, columns, sparse=True)]


LAYOUT = Layout("scoringutils", _mappings)
