"""Lokad's grids: buckets of demand with inclusive bounds."""

from ..session import Session
from .base import Layout, keys
from .glimpse import Glimpse
from .mapping import Mapping
from .table import UserTable


def _mappings(session: Session, table: UserTable) -> list[Mapping]:
    low, high, probability = table.find("min"), table.find("max"), table.pick("probability")
    if not (low and high and probability):
        return []
    buckets = {"value": [low], "value_to": [high], "probability": probability}
    return [Mapping(table, keys(Glimpse(session, table), series_id=("id",)) | buckets)]


LAYOUT = Layout("Lokad", _mappings)
