"""Counts and digests for each date of the inputs. They are all that later steps need to know of most rows."""

import functools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, described
from ..layouts.columns import KEYS, OUTCOMES
from ..reading.relations import Relation
from ..session import Session, as_input_errors
from ..shapes import MAX_ENTRIES

LevelSets = Sequence[tuple[float, ...]]


@dataclass(frozen=True)
class Census:
    groups: pa.Table
    """Each model, origin and date of the forecasts."""
    by_date: dict[str, pa.Table]
    """Each date of the actuals, and of any stock."""


@functools.cache
def census_method() -> str:
    """Changes when a census taken earlier might differ from one taken now, as DuckDB's hash may."""
    folder = Path(__file__).parents[1] / "queries/survey"
    texts = [(folder / f"{name}.sql").read_bytes() for name in ("forecast_groups", "outcome_dates", "digest")]
    return f"{duckdb.__version__} {zlib.crc32(b''.join(texts))}"


def content_columns(relation: Relation) -> list[str]:
    return sorted(name for name in relation.types if name not in (*KEYS, "entries"))


def outcome_column(relation: Relation) -> str:
    """The column that a row of actuals or stock is there for."""
    return next(name for name in OUTCOMES if name in relation.types)


def count_groups(session: Session, forecasts: Relation, level_sets: LevelSets, codes: str | None = None) -> pa.Table:
    """With `codes`, each group also has a digest of its series' `attributes`."""
    with as_input_errors(forecasts.label):
        groups = session.table(
            "survey/forecast_groups",
            relation=forecasts.name,
            columns=forecasts.types,
            content=content_columns(forecasts),
            level_marks=[zlib.crc32(repr(levels).encode()) for levels in level_sets],
            codes=codes,
        )
    keyed = groups.filter(pc.and_(pc.is_valid(groups["model"]), pc.is_valid(groups["date"])))
    if len(keyed) < len(groups) or pc.sum(groups["unnamed"]).as_py():
        _refuse_unkeyed(session, forecasts, ["model", "series_id", "date"], "shape")
    keyed = keyed.filter(pc.greater(keyed["n"], 0))
    if len(keyed) and not pc.max(keyed["longest"]).as_py() <= MAX_ENTRIES:
        worst = keyed.sort_by([("longest", "descending")]).to_pylist()[0]
        raise InputError(
            f"{forecasts.label}: a forecast of model {worst['model']!r} has {worst['longest']:,.0f} entries, and the "
            f"limit is {MAX_ENTRIES:,}. Cut off its tail, or send fewer draws or quantiles."
        )
    return keyed


def count_dates(session: Session, relation: Relation) -> pa.Table:
    with as_input_errors(relation.label):
        table = session.table(
            "survey/outcome_dates", relation=relation.name, columns=relation.types, content=content_columns(relation)
        )
    if table["date"].null_count or pc.sum(table["unnamed"]).as_py():
        _refuse_unkeyed(session, relation, ["series_id", "date"], outcome_column(relation))
    return table.filter(pc.and_(pc.is_valid(table["date"]), pc.greater(table["n"], 0)))


def _refuse_unkeyed(session: Session, relation: Relation, keys: list[str], given: str) -> None:
    if rows := session.rows("survey/unkeyed", relation=relation.name, keys=keys, given=given):
        lacking = " or ".join(f"`{key}`" for key in keys if any(row[key] is None for row in rows))
        raise InputError(
            f"{relation.label} has rows with no {lacking}:{described(rows)}Fill them in, or remove them, as for a "
            "row of totals."
        )
