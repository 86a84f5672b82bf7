"""The scoringutils format: `observed` and `predicted`, and every other column identifies the forecast."""

from ..session import Session
from .base import Layout, keys, targets, used
from .glimpse import Glimpse
from .mapping import Mapping
from .table import UserTable


def _mappings(session: Session, table: UserTable) -> list[Mapping]:
    predicted = table.find("predicted")
    if not predicted or "mean" in table.spec.columns or "point" in table.spec.columns:
        return []
    origins = ("forecast_date", "reference_date", "origin_date")
    columns = keys(Glimpse(session, table), model=("model_id",), origin=origins)
    columns |= {ours: table.pick(ours) for ours in ("quantile_level", "sample_id")}
    columns["value" if columns["quantile_level"] or columns["sample_id"] else "mean"] = [predicted]
    columns |= targets(table, used(columns), "scale")
    unit = table.others(used(columns), "horizon", "location_name", *table.slices)
    columns["series_id"] = columns["series_id"] or unit
    return [Mapping(table, columns, sparse=True)]


LAYOUT = Layout("scoringutils", _mappings)
