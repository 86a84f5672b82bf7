"""Our own column names, also beside the key columns of Nixtla or AutoGluon."""

from ..errors import InputError
from ..session import Session
from .base import Layout, keys
from .columns import FORECAST_NUMBERS, LISTS
from .mapping import Mapping
from .table import Table

_CONVENTIONS = ("p", "prob", "r", "dispersion", "overdispersion", "alpha", "theta", "phi")
_PAIRED_WITH_VALUE = ("quantile_level", "sample_id", "probability")
_ALIASES = {"quantile_level": ("quantile",), "sample_id": ("sample",)}
_THEIR_KEYS: dict[str, tuple[str, ...]] = {
    "series_id": ("unique_id", "item_id"),
    "date": ("ds", "timestamp"),
    "origin": ("cutoff",),
    "actual": ("y",),
}
VALUES = (*FORECAST_NUMBERS, *LISTS, "sample_id")


def _mappings(session: Session, table: Table) -> list[Mapping]:
    values = {ours: table.pick(ours, *_ALIASES.get(ours, ())) for ours in VALUES}
    # A column that the user names is not overruled by one that merely has our name.
    for named, rival in (("mean", "point"), ("point", "mean")):
        if named in table.spec.columns and rival not in table.spec.columns:
            values[rival] = []
    if not any(values[ours] for ours in _PAIRED_WITH_VALUE):
        values["value"] = []
    elif not values["value"]:
        if not any(values[ours] for ours in ("mean", "point", *LISTS)):
            return []
        values |= {ours: [] for ours in _PAIRED_WITH_VALUE}
    if not any(values[ours] for ours in ("mean", "point", "value", *LISTS)):
        if table.find("p", "dispersion"):
            raise _which_convention(table)
        return []
    read_as_poisson = values["mean"] and not any(values[ours] for ours in ("size", "variance", "value", *LISTS))
    if read_as_poisson and table.find(*_CONVENTIONS) in table.others(table.spec.theirs(*table.spec.columns)):
        raise _which_convention(table)
    return [Mapping(table, keys(table, **_THEIR_KEYS) | values)]


def _which_convention(table: Table) -> InputError:
    column = table.find(*_CONVENTIONS)
    return InputError(
        f"{table.label}: which parameter is the column {column!r}? Libraries differ. Scorecast takes `mean` with "
        f"`size` or `variance`, where variance = mean + mean²/size. If it is the size, set columns = "
        f'{{ size = "{column}" }}; otherwise convert or drop it, for example in a `query`.'
    )


LAYOUT = Layout("Scorecast", _mappings)
