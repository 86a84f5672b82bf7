"""AutoGluon's predictions: a mean, and a column named after each quantile level."""

import re

from ...metrics.arguments import LEVEL_DECIMALS
from ..session import Session
from .base import Layout, keys
from .mapping import Mapping
from .table import Table


def _mappings(session: Session, table: Table) -> list[Mapping]:
    levels = [name for name in table.names if re.fullmatch(r"0[.,]\d+", name)]
    if not levels:
        return []
    columns = keys(table, series_id=("item_id",), date=("timestamp",), actual=("target",))
    if {"mean", "point"} & {*table.spec.columns} == {"point"}:
        return [Mapping(table, columns | {"point": table.pick("point")})]
    quantiles = {round(float(name.replace(",", ".")), LEVEL_DECIMALS): name for name in levels}
    return [Mapping(table, columns | {"mean": table.pick("mean")}, quantiles=quantiles)]


LAYOUT = Layout("AutoGluon", _mappings)
