"""AutoGluon's predictions: a mean, and a column named after each quantile level."""

import re

from ...metrics.arguments import LEVEL_DECIMALS
from ..mapping import Mapping
from ..session import Session
from ..tables import Table
from .base import Layout, keys


def _mappings(session: Session, table: Table) -> list[Mapping]:
    levels = [name for name in table.names if re.fullmatch(r"0[.,]\d+", name)]
    if not levels and not (table.find("item_id") and table.find("timestamp") and table.find("mean")):
        return []
    columns = keys(table, series_id=("item_id",), date=("timestamp",), actual=("target",))
    quantiles = {round(float(name.replace(",", ".")), LEVEL_DECIMALS): name for name in levels}
    spread = {} if levels else {ours: table.pick(ours) for ours in ("size", "variance", "zero_prob")}
    return [Mapping(table, columns | spread | {"mean": table.pick("mean")}, quantiles=quantiles)]


LAYOUT = Layout("AutoGluon", _mappings)
