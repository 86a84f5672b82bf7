"""Which kept table a source's rows belong in. Rows of another meaning or period never mix with it or replace it."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..calendar.fitting import grain_shown
from ..layouts.columns import OUTCOMES
from ..reading.relations import Relation
from ..specs import Inputs
from ..survey.census import LevelSets
from .archive import KeptTable, Side, digest_of
from .kept import KeptFiles
from .ticks import MICROSECONDS, TIME_COLUMNS, widest

_DATES_THAT_SHOW_A_PERIOD = 3
"""Two dates may be a week apart by chance."""


@dataclass(frozen=True, kw_only=True)
class Sent:
    """One side of the source."""

    side: Side
    rows: Relation
    meaning: dict[str, str]
    level_sets: LevelSets = ()
    in_forecasts: bool = False
    """Whether these outcomes are columns of the forecasts, where a row that goes is no cancelled sale."""
    are_lines: bool = False
    may_hold_stock: bool = False
    is_partial: bool = False
    """Whether files that were taken in before are left out."""


@dataclass(frozen=True, kw_only=True)
class Match:
    """A source's rows beside the table that they go into. Each census has its dates as ticks."""

    table: KeptTable
    rows: Relation
    shown: pa.Table
    kept: pa.Table


def meaning_of(inputs: Inputs, side: Side, in_forecasts: bool = False) -> dict[str, str]:
    spec = inputs.forecasts if in_forecasts else getattr(inputs, side)
    if spec is None:
        return {}
    given = {"date_order": spec.date_order, "decimal": spec.decimal, **spec.columns}
    if side == "forecasts":
        given = {name: value for name, value in given.items() if name not in OUTCOMES}
        given |= {"period": inputs.evaluation.period, "timezone": inputs.evaluation.timezone}
    elif in_forecasts:
        given = {name: value for name, value in given.items() if name in ("series_id", "date", *OUTCOMES)}
    elif side == "actuals":
        given["transactions"] = inputs.actuals.transactions
    return {name: str(value) for name, value in given.items() if value}


def settings_digest(inputs: Inputs) -> str:
    sides: tuple[Side, ...] = ("forecasts", "actuals", "stock", "series")
    return digest_of(inputs.forecasts.columns, *(sorted(meaning_of(inputs, side).items()) for side in sides))


def find_table(files: KeptFiles, tables: list[KeptTable], sent: Sent, *, overwritten: bool = False) -> Match:
    """The last table that the source continues, or a new one."""
    own = [table for table in tables if table.side == sent.side]
    for table in sorted(own, key=lambda table: _is_relabelled(table, sent)):
        if _kind(table.relation) == _kind(sent.rows):
            match = _beside(files, table, sent)
            if _continues(table, sent, match, overwritten):
                return match
        elif not len(_beside(files, _new_table(sent), sent).shown):
            # A file with no rows gives its dates no type.
            kept = files.census(table)
            return Match(table=table, rows=files.rows(table, ()), shown=kept[:0], kept=kept)
    return _beside(files, _new_table(sent), sent)


def _new_table(sent: Sent) -> KeptTable:
    return KeptTable(id=secrets.token_hex(4), side=sent.side, meaning=sent.meaning, relation=sent.rows)


def _kind(relation: Relation) -> tuple[bool, bool]:
    return relation.dated, relation.has_integer_periods


def _beside(files: KeptFiles, table: KeptTable, sent: Sent) -> Match:
    before, types = table.relation.types, dict(sent.rows.types)
    if sent.side == "forecasts":
        # A form that the source no longer has still needs its columns.
        types = {name: kind for name, kind in before.items() if not name.startswith("slice:")} | types
    elif sent.may_hold_stock:
        # Only a change in the settings gives up a column of stock.
        unmapped = table.meaning.keys() - sent.meaning.keys()
        types |= {name: before[name] for name in OUTCOMES if name in before and name not in {*types, *unmapped}}
    types |= {name: widest([types[name], before[name]]) for name in TIME_COLUMNS if name in types}
    changes = {
        "relation": replace(sent.rows, name="", types=types),
        "level_sets": list(dict.fromkeys([*table.level_sets, *sent.level_sets])),
        "meaning": sent.meaning,
    }
    widened = table.model_copy(update=changes)
    rows = files.conformed(widened, sent.rows, sent.level_sets)
    shown = files.count(widened, rows)
    return Match(table=widened if len(shown) else table, rows=rows, shown=shown, kept=files.census(table))


def _is_relabelled(table: KeptTable, sent: Sent, but: Collection[str] = ()) -> bool:
    """An outcome that only one of the two has, such as a new column of stock, changes no other's meaning."""
    one_sided = {*OUTCOMES} & (table.relation.types.keys() ^ sent.rows.types.keys())
    names = (table.meaning.keys() | sent.meaning.keys()) - {*one_sided, *but}
    return any(table.meaning.get(name) != sent.meaning.get(name) for name in names)


def _spacing(census: pa.Table, relation: Relation, meaning: dict[str, str]) -> str | None:
    stamps = np.unique(census["date"]) // MICROSECONDS
    if relation.has_integer_periods:
        return None
    return grain_shown(stamps) if stamps.size >= _DATES_THAT_SHOW_A_PERIOD else meaning.get("period")


def _continues(table: KeptTable, sent: Sent, match: Match, overwritten: bool) -> bool:
    """New settings or a new spacing of the dates are signs of other rows. With one sign alone, the rows decide."""
    if not len(match.shown) or not len(match.kept):
        return True
    if len({table.meaning.get("target"), sent.meaning.get("target")} - {None}) > 1:
        return False
    spacings = [_spacing(match.kept, table.relation, table.meaning), _spacing(match.shown, sent.rows, sent.meaning)]
    given = [table.meaning.get("period"), sent.meaning.get("period")]
    # A `period` that only says what the dates showed changes nothing, and one that stays outweighs their spacing.
    periods = {period or spacing for period, spacing in zip(given, spacings, strict=True)} - {None}
    same_period = any(given) and len(periods) == 1
    relabelled = _is_relabelled(table, sent, but=["period"] if same_period else ())
    # Sales lines and lists of stock-outs have a row only where something happened.
    is_regular = not sent.are_lines and sent.side != "stock"
    respaced = is_regular and not same_period and None not in spacings and len({*spacings}) > 1
    if relabelled == respaced:
        return not relabelled
    if overwritten:
        return relabelled
    if not np.isin(match.shown["date"], match.kept["date"]).any():
        # Unless they go on where the kept ones end, it may be the dates themselves that were misread.
        same_dates = all(table.meaning.get(name) == sent.meaning.get(name) for name in ("date", "date_order"))
        return relabelled and (same_dates or bool(np.min(match.shown["date"]) > np.max(match.kept["date"])))
    return _agree(match.shown, match.kept)


def _agree(shown: pa.Table, kept: pa.Table) -> bool:
    """Whether each model that both have, or else the table, has the same rows in both on some date."""
    keys = [name for name in ("model", "date") if name in shown.column_names]
    pairs = shown.select([*keys, "digest"]).join(
        kept.select([*keys, "digest"]), keys, join_type="inner", right_suffix="_kept"
    )
    models = np.asarray(pairs["model"]) if "model" in keys else np.zeros(len(pairs))
    same = np.asarray(pairs["digest"]) == np.asarray(pairs["digest_kept"])
    return bool(same.any()) and {*models[same]} == {*models}
