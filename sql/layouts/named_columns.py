"""Tables whose column names say which model each belongs to, and what it is of that model.

That is how we, Nixtla, Prophet, darts, sktime, AutoGluon, Chronos and most planners write forecasts.
"""

from dataclasses import replace

from ...metrics.findings import Note, NoteKind
from ..errors import InputError, listed
from ..session import Session
from ..sources.names import FILE_MODEL
from .base import Layout, keys, targets, used
from .choosing import ChosenColumns, choose, is_prophet
from .columns import ALIASES
from .families import Family
from .glimpse import Glimpse
from .mapping import Mapping
from .names import BOUNDS, Role, names_a_method
from .table import UserTable

_OWN_COLUMNS = (Role.MEAN, Role.POINT, Role.SIZE, Role.VARIANCE, Role.ZERO_PROB, Role.SD)
_CONVENTIONS = ("p", "prob", "r", "dispersion", "overdispersion", "alpha", "theta", "phi")
_ITEMS = {"sample_id": ("sample", "draw"), "quantile_level": ("quantile",)}
"""Beside one of these, each model's column holds the values of a long forecast."""


def _mappings(session: Session, table: UserTable) -> list[Mapping]:
    glimpse = Glimpse(session, table)
    columns = keys(glimpse)
    columns |= targets(table, used(columns))
    items = {
        ours: found
        for ours, aliases in _ITEMS.items()
        if (found := table.pick(ours) or [*filter(glimpse.holds_numbers, table.pick(ours, *aliases))])
    }
    has_model = columns["model"] != [FILE_MODEL]
    others = table.others(
        [*used(columns), *used(items)], *ALIASES["actual"], "cutoff", "ds", "unique_id", *table.slices
    )
    if not table.find("mean", "point") and table.find("p", "dispersion") and not table.spec.theirs("mean", "point"):
        _refuse_other_conventions(table)
    choice = choose(glimpse, others, columns, has_model)
    mappings = [_mapping(table, family, columns, items) for family in choice.families]
    if not mappings:
        return []
    if choice.are_series:
        mappings = [replace(each, model=None, series=each.model) for each in mappings]
    elif has_model:
        mappings = [replace(each, model=None) for each in mappings]
    else:
        mappings = [_named_by_column(each, is_alone=len(mappings) == 1) for each in mappings]
    described = {column for family in choice.families for column in family.columns()} | {*choice.passed_over}
    unread = [
        name for name in others if name not in described and not (is_prophet(table) and glimpse.holds_numbers(name))
    ]
    if len(mappings) == 1 and mappings[0].model is None and _is_bare_mean(mappings[0]):
        _refuse_other_conventions(table)
    return [replace(mappings[0], unread=unread, notes=_notes(choice, mappings)), *mappings[1:]]


def _refuse_other_conventions(table: UserTable) -> None:
    """A mean would be read as Poisson, while a column beside it may give its spread."""
    column = table.find(*_CONVENTIONS)
    if column in table.others(table.spec.theirs(*table.spec.columns)):
        raise InputError(
            f"{table.label}: which parameter is the column {column!r}? Libraries differ. Scorecast takes `mean` with "
            f"`size` or `variance`, where variance = mean + mean²/size. If it is the size, set columns = "
            f'{{ size = "{column}" }}; otherwise convert or drop it, for example in a `query`.'
        )


def _mapping(table: UserTable, family: Family, columns: dict[str, list[str]], items: dict[str, list[str]]) -> Mapping:
    values: dict[str, list[str]] = {role.value: family.columns(role) for role in _OWN_COLUMNS}
    quantiles: dict[float, str] = {}
    for level, column in family.levels:
        if quantiles.setdefault(level, column) != column and level != 0.5:
            raise InputError(
                f"{table.label}: the columns {listed([quantiles[level], column])} give the same quantile. Drop one."
            )
    if twice := next((found for found in values.values() if len(found) > 1), None):
        raise InputError(f"{table.label}: the columns {listed(twice)} say the same of one model. Drop or rename one.")
    # The fullest description counts, and a lone median says no more than the mean beside it.
    if values["mean"] and (values["size"] or values["variance"] or list(quantiles) == [0.5]):
        quantiles = {}
    if quantiles or values["variance"] or values["size"]:
        values["sd"] = []
    if items and family.name and family.is_plain:
        values = items | {"value": family.points}
    values = {ours: theirs for ours, theirs in values.items() if theirs}
    return Mapping(
        table, columns | values, family.name or None, quantiles, draws=family.draws, sparse=bool(family.name)
    )


def _named_by_column(mapping: Mapping, *, is_alone: bool) -> Mapping:
    if mapping.model is None:
        return mapping
    if is_alone and mapping.model == "0":
        # That is what pandas calls a column without a name.
        return replace(mapping, model=None)
    may_follow_file = is_alone and not names_a_method(mapping.model)
    return replace(
        mapping, columns=mapping.columns | {"model": [], "file_model": [FILE_MODEL] if may_follow_file else []}
    )


def _is_bare_mean(mapping: Mapping) -> bool:
    return not (mapping.quantiles or mapping.draws or mapping.of("point", "size", "variance", "sd", "value"))


def _notes(choice: ChosenColumns, mappings: list[Mapping]) -> list[Note]:
    unread = [
        column
        for family, mapping in zip(choice.families, mappings, strict=True)
        if _is_bare_mean(mapping)
        for column in family.columns(*BOUNDS)
    ]
    found = {NoteKind.UNUSED_SPREAD: unread, NoteKind.UNUSED_COLUMNS: choice.passed_over}
    return [Note(kind=kind, what=listed(names), n=len(names)) for kind, names in found.items() if names]


def _refine(session: Session, relation: str) -> tuple[str, list[Note]]:
    """Files that each hold a `yhat` are pieces of one model's output, unless they disagree on some forecast."""
    columns = session.types(relation)
    if "file_model" in columns and session.rows("layouts/rival_files", relation=relation, columns=columns):
        return session.define("layouts/named_by_file", relation=relation), []
    return relation, []


def _nixtla_mappings(session: Session, table: UserTable) -> list[Mapping]:
    return _mappings(session, table) if table.find("unique_id") and table.find("ds") else []


NIXTLA = Layout("Nixtla", _nixtla_mappings, _refine)
LAYOUT = Layout("Scorecast", _mappings, _refine)
