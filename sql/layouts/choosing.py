"""Decides which columns are forecasts, by the settings or by their names, and asks where that is open."""

import json
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError, listed
from ..sources.names import plain
from .families import Family, families_of
from .glimpse import Glimpse
from .names import POINTS, ForecastPart, Role, is_anonymous, names_a_covariate, names_a_forecast, part_named
from .rivals import doubt_about
from .table import UserTable

_SPREADS = (Role.SD, Role.VARIANCE, Role.SIZE, Role.ZERO_PROB)
_OURS = {plain(role) for role in (*POINTS, Role.VARIANCE, Role.SIZE, Role.ZERO_PROB)}
_BOOKKEEPING = ("h", "horizon", "step", "fold", "window", "index", "id")
"""Nobody expects these to be ranked, so they need no note."""
_SHOWN = 12
_MASS_ROUNDING = 0.05
"""How far from 1 rounded probabilities may add up."""


@dataclass(frozen=True)
class ChosenColumns:
    families: list[Family]
    """One with an empty name is the model that the file or the `model` column names."""
    passed_over: list[str]
    """Columns of numbers that a reader might expect to see ranked."""
    are_series: bool = False
    """Whether each family is a series of one model."""


def choose(glimpse: Glimpse, columns: list[str], keys: dict[str, list[str]], has_model: bool) -> ChosenColumns:
    """`columns` are those that are not `keys`."""
    table = glimpse.table
    given = _given_parts(table)
    claimed = {part.column for part in given}
    numbers = [c for c in columns if c not in claimed and (plain(c) in _OURS or glimpse.holds_numbers(c))]
    draws = _numbered_draws(glimpse, numbers) if keys["series_id"] and not given else []
    families = families_of([c for c in numbers if not (draws and c.isdecimal())], given + draws, glimpse)
    if any(table.spec.theirs(role) for role in POINTS):
        return ChosenColumns(_as_set(table, families, given), [])
    families = _with_orphans_placed(table, families, is_set=bool(given))
    forecasts = [family for family in families if family.forecasts]
    if is_prophet(table):
        return ChosenColumns([family for family in forecasts if is_anonymous(family.name)], [])
    is_nixtla = bool(table.find("unique_id", "cutoff") and table.find("ds")) and not has_model
    ours = [family for family in forecasts if not family.name and family.points]
    if ours and not is_nixtla:
        return ChosenColumns(
            ours, [c for f in forecasts if f not in ours and names_a_forecast(f.name) for c in f.columns()]
        )
    lacks_ids = not (keys["series_id"] or keys["actual"] or table.find("id") or "series_id" in table.spec.columns)
    if lacks_ids and keys["date"] and len(forecasts) > 1 and not any(names_a_forecast(f.name) for f in forecasts):
        return ChosenColumns(forecasts, [], are_series=True)

    covariates = [family.name for family in forecasts if family.is_plain and names_a_covariate(family.name)]
    models = [family for family in forecasts if family.name not in covariates]
    unknown = [family.name for family in models if family.is_plain and not names_a_forecast(family.name)]
    if unknown and not is_nixtla:
        raise _ask(table, models, f"nothing says that {listed(unknown)} holds a forecast")
    if has_model and len(models) > 1:
        raise _ask(table, models, "it has a column of models, but several columns of forecasts")
    if doubt := doubt_about(models, glimpse, keys["actual"]):
        raise _ask(table, models, doubt)
    if len(models) > 1:
        models = [replace(family, name=family.name or family.columns()[0]) for family in models]
    return ChosenColumns(models, [name for name in covariates if plain(name) not in _BOOKKEEPING])


def is_prophet(table: UserTable) -> bool:
    """Its other columns are the terms that add up to the forecast."""
    return bool(table.find("yhat", "yhat1") and table.find("trend"))


def _numbered_draws(glimpse: Glimpse, columns: list[str]) -> list[ForecastPart]:
    """An array of draws that was made a data frame has the columns 0, 1, 2 and so on."""
    numbered = [column for column in columns if column.isdecimal()]
    if len(numbered) < 2 or numbered != [str(number) for number in range(len(numbered))]:
        return []
    if np.allclose(np.nansum([glimpse.numbers(column) for column in numbered], axis=0), 1, atol=_MASS_ROUNDING):
        raise InputError(
            f"{glimpse.table.label}: the columns {listed(numbered)} add up to 1, so they may be probabilities. "
            "Call draws sample_0, sample_1 and so on, or give probabilities as a list `pmf`."
        )
    return [ForecastPart(column=column, model="", role=Role.DRAW, number=column) for column in numbered]


def _given_parts(table: UserTable) -> list[ForecastPart]:
    """A list under `mean` or `point` names models. Lists under other keys follow it in order."""
    spec, neighbours = table.spec, {*map(plain, table.names)}
    models = spec.theirs(*POINTS)
    parts = []
    for ours in (ours for ours in spec.columns if ours in (*POINTS, *_SPREADS, *spec.levels)):
        theirs = spec.theirs(ours)
        role, number = (Role.LEVEL, f"{spec.levels[ours] * 100:f}%") if ours in spec.levels else (Role(ours), None)
        for place, name in enumerate(theirs):
            if role in POINTS and spec.lists_models and not table.find(name):
                # A model may have only quantiles, and no column of its own name.
                continue
            column = table.require(name, f"{table.section}.columns")
            if role in POINTS:
                model = column
            elif len(theirs) == len(models):
                model = models[place]
            else:
                model = part_named(column, neighbours).model.removeprefix(column)
            parts.append(ForecastPart(column=column, model=model, role=role, number=number))
    return parts


def _as_set(table: UserTable, families: list[Family], given: list[ForecastPart]) -> list[Family]:
    by_name = {plain(family.name): family for family in families if family.forecasts}
    chosen = []
    for name in dict.fromkeys(table.spec.theirs(*POINTS)):
        if plain(name) not in by_name:
            table.require(name, f"{table.section}.columns")
        chosen.append(by_name[plain(name)])
    if table.spec.lists_models and len(chosen) > 1:
        return [_less_rivals(family, given) for family in chosen]
    orphans = [f for f in families if f not in chosen and (not f.name or (is_anonymous(f.name) and not f.points))]
    joined = _less_rivals(chosen[0].joined(*chosen[1:], *orphans), given)
    return [joined if table.spec.lists_models else replace(joined, name="")]


def _less_rivals(family: Family, given: list[ForecastPart]) -> Family:
    """A column that the user names is not overruled by one that merely has our name, and a `point` stands alone."""
    named = [part for part in family.parts if part in given]
    is_certain = {part.role for part in named if part.role in POINTS} == {Role.POINT}
    taken = {part.role for part in named} - {Role.LEVEL} | ({*POINTS} if named else set())
    others = [part for part in family.parts if part.role not in taken]
    return replace(family, parts=tuple(dict.fromkeys(named if is_certain else named + others)))


def _with_orphans_placed(table: UserTable, families: list[Family], *, is_set: bool) -> list[Family]:
    """Parts that name no model, as `p90` or `y_lower`, belong to the one forecast that names none either."""
    orphans = [family for family in families if is_anonymous(family.name) and not family.points]
    hosts = [family for family in families if family.points and not names_a_covariate(family.name)]
    if not orphans:
        return families
    rest = [family for family in families if family not in orphans]
    together = Family("", ()).joined(*orphans)
    likely = [family for family in hosts if not family.name] or [f for f in hosts if is_anonymous(f.name)]
    changes_scores = together.forecasts or together.columns(*_SPREADS)
    if not likely and (is_set or not changes_scores):
        likely = hosts
    if len(likely) == 1:
        return [family.joined(together) if family == likely[0] else family for family in rest]
    if hosts and changes_scores:
        raise _ask(table, hosts, f"nothing says whose {listed(together.columns())} are")
    return [*rest, together]


def _ask(table: UserTable, families: list[Family], doubt: str) -> InputError:
    names = [family.name or family.columns()[0] for family in families]
    likely = next(filter(names_a_forecast, names), names[len(names) // 2])
    shown = json.dumps(names[:_SHOWN], ensure_ascii=False).removesuffix("]") + (
        ", ...]" if len(names) > _SHOWN else "]"
    )
    return InputError(
        f"{table.label}: which columns are forecasts? It is open, as {doubt}. Say so in [{table.section}]:\n"
        f"  columns = {{ mean = {shown} }}\n    for rival models, less any column that is none\n"
        f'  columns = {{ mean = {json.dumps(likely, ensure_ascii=False)}, q10 = "...", q90 = "..." }}\n'
        "    for one model, with any bounds by their levels\n"
        "If it holds only actuals, pass it as --actuals."
    )
