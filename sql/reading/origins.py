"""Gives forecasts the origins that the settings, their files' names or their sheets imply."""

import datetime
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..calendar.stamps import stamps_of
from ..layouts.mapping import Mapping
from ..session import Session
from .relations import Relation
from .shifting import calendar_of, moved

_IMPLIED = "implied_origin"


def with_origin(session: Session, name: str, mapping: Mapping, grain: str | None) -> str:
    """For the rows of one table. An origin that nobody stated is only proposed, for `settled` to decide on."""
    table, types = mapping.table, session.types(name)
    if "origin" in types or table.origin == "seen":
        return name
    if table.origin is not None:
        return session.define("reading/with_origin", relation=name, column="origin", origin=table.origin)
    column = _IMPLIED if "date" in types else "origin"
    if "file_date" in types and types.get("date") != "BIGINT" and ("date" in types or "horizon" in types):
        dates = _file_dates(session, name, has_dates="date" in types)
        if len(dates):
            return session.define("reading/with_file_date", relation=name, column=column, dates=session.register(dates))
    if mapping.is_sheet and "date" in types:
        dates = session.table("distinct", relation=name, column="date")["value"]
        if calendar := calendar_of(dates, table.period or grain, "UTC"):
            origin = moved(calendar, dates[:1], np.array([-1]), "UTC")[0].as_py()
            return session.define("reading/with_origin", relation=name, column=column, origin=origin)
    return name


def _file_dates(session: Session, name: str, *, has_dates: bool) -> pa.Table:
    """A file that forecasts nothing after its date is named after its period, or after the day of its export."""
    files = session.table("reading/file_dates", relation=name, has_dates=has_dates)
    if has_dates:
        files = files.filter(stamps_of(files["last"], "UTC") > stamps_of(files["origin"], "UTC"))
    if all(moment.time() == datetime.time() for moment in files["origin"].to_pylist()):
        return pa.table({"file_date": files["file_date"], "origin": files["origin"].cast(pa.date32())})
    return files.select(["file_date", "origin"])


def settled(session: Session, relation: Relation) -> Relation:
    """Implied origins count, unless all they do is to keep the models from being compared."""
    if _IMPLIED not in relation.types:
        return relation
    has_origin = "origin" in relation.types
    (found,) = session.rows("reading/origins_apart", relation=relation.name, has_origin=has_origin)
    if found["apart"]:
        return relation
    name = session.define("reading/settled_origins", relation=relation.name, has_origin=has_origin)
    return replace(relation, name=name, types=session.types(name))
