"""Hubverse model output: long rows of several output types and targets."""

from collections import Counter, defaultdict

import pyarrow as pa

from ...metrics.findings import Note, NoteKind
from ..session import Session
from .base import Layout, keys, targets, used
from .glimpse import Glimpse
from .mapping import Mapping
from .table import UserTable

_POINT_TYPES = ("mean", "median")
_PREFERENCE = ("quantile", "sample", "pmf", *_POINT_TYPES)


def _mappings(session: Session, table: UserTable) -> list[Mapping]:
    values = {ours: table.pick(ours) for ours in ("output_type", "output_type_id", "value")}
    if not all(values.values()):
        return []
    columns = values | keys(
        Glimpse(session, table), model=("model_id",), origin=("reference_date", "origin_date", "forecast_date")
    )
    columns |= targets(table, used(columns))
    if columns["date"] and columns["origin"]:
        columns["stated_horizon"] = table.pick("horizon")
    tasks = table.others(used(columns), "horizon", "location_name", "round_id", *table.slices)
    columns["series_id"] = columns["series_id"] or sorted(tasks, key=str.casefold)
    return [Mapping(table, columns)]


def _refine(session: Session, relation: str) -> tuple[str, list[Note]]:
    """Keep one output type for each model, and count the rest."""
    columns = session.types(relation)
    rows = session.define("layouts/hub_rows", relation=relation, columns=columns)
    kinds = session.rows("layouts/hub_kinds", relation=rows)
    offers = defaultdict(set)
    for kind in kinds:
        if kind["problem"] is None:
            offers[kind["model"]].add(kind["output_type"])
    shared_by = Counter(offer for offered in offers.values() for offer in offered)
    # A distribution always comes before a lone mean or median.
    ranked = sorted(_PREFERENCE, key=lambda name: (name in _POINT_TYPES, -shared_by[name]))
    chosen = {model: min(offered, key=ranked.index) for model, offered in offers.items()}

    left_out: Counter[tuple[str, str]] = Counter()
    kept = []
    for kind in kinds:
        model, taken = kind["model"], chosen.get(kind["model"])
        if kind["problem"] is None and kind["output_type"] in (taken, "mean" if taken == "quantile" else None):
            kept.append(kind)
        else:
            left_out[model, kind["problem"] or kind["output_type"]] += kind["n"]
    notes = [Note(kind=NoteKind.LEFT_OUT, model=m, what=what, n=n) for (m, what), n in left_out.items()]
    for model, taken in chosen.items():
        if len(offers[model]) > 1:
            notes.append(Note(kind=NoteKind.OUTPUT_TYPE, model=model, what=taken))
    schema = pa.schema([(name, pa.string()) for name in ("model", "target", "output_type")])
    choice = session.register(pa.Table.from_pylist(kept, schema))
    forms = {kind["output_type"] for kind in kept}
    return session.define("layouts/hub_forecasts", stored=True, relation=rows, kept=choice, forms=forms), notes


LAYOUT = Layout("hubverse", _mappings, _refine)
