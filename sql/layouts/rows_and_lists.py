"""Our own names for forecasts that are lists, or that span several rows."""

from ..session import Session
from .base import Layout, keys, targets, used
from .columns import FORECAST_NUMBERS, LISTS
from .glimpse import Glimpse
from .mapping import Mapping
from .table import UserTable

_PAIRED_WITH_VALUE = ("quantile_level", "sample_id", "probability")
_ALIASES = {"quantile_level": ("quantile",), "sample_id": ("sample",)}


def _mappings(session: Session, table: UserTable) -> list[Mapping]:
    if table.spec.lists_models:
        return []
    values = {ours: table.pick(ours, *_ALIASES.get(ours, ())) for ours in (*FORECAST_NUMBERS, *LISTS, "sample_id")}
    if not (values["value"] and any(values[ours] for ours in _PAIRED_WITH_VALUE)):
        values |= {ours: [] for ours in ("value", *_PAIRED_WITH_VALUE)}
    if not any(values[ours] for ours in ("value", *LISTS)):
        return []
    # A column that the user names is not overruled by one that merely has our name.
    for named, rival in (("mean", "point"), ("point", "mean")):
        if named in table.spec.columns and rival not in table.spec.columns:
            values[rival] = []
    if values["variance"]:
        values["sd"] = []
    columns = keys(Glimpse(session, table)) | values
    columns |= targets(table, used(columns))
    return [Mapping(table, columns, unread=table.others(used(columns), *table.slices))]


LAYOUT = Layout("Scorecast", _mappings)
