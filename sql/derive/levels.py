"""Parts a survey into its bottom level and the levels that were sent as totals of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from ...metrics.kernels.compiled import Flags
from ..errors import InputError
from ..reading.inputs import Reading
from ..reading.relations import Relation
from ..rules import Rules
from ..session import Session, as_input_errors
from ..snapshot.history_staging import define_history, known_periods
from ..specs import Inputs
from ..survey.census import count_groups
from ..survey.survey import Known, Survey, take_survey
from .id_parts import IdParts, split_ids
from .sent import Level, Sample, find_levels, outgrown_total
from .spec import Total

_SALES_SAMPLED, _FEWEST_PERIODS, _MOST_PERIODS = 60_000, 12, 400
"""The newest periods are enough to tell a total by. Where series are few, more of them cost little."""
_ROWS_AT_ONCE = 1 << 17


@dataclass(frozen=True, kw_only=True)
class SentLevel:
    name: str
    survey: Survey
    parts: pa.Table
    """A row for each `total` and each `part` of it, by their ids."""


@dataclass(frozen=True, kw_only=True)
class Levels:
    bottom: Survey
    sent: list[SentLevel] = field(default_factory=list)
    asked: list[Total] = field(default_factory=list)

    @property
    def has_totals(self) -> bool:
        return bool(self.sent or self.asked)


def split_levels(session: Session, survey: Survey, inputs: Inputs) -> Levels:
    """The bottom level is the lowest that has forecasts. Every level keeps the survey's periods and rules."""
    whole = Levels(bottom=survey, asked=inputs.totals)
    if inputs.evaluation.sent_totals == "pooled":
        return whole
    series = session.table("derive/series", codes=survey.series_codes)
    ids, id_columns = series["series_id"].combine_chunks(), next(iter(survey.reading.id_columns), [])
    id_parts = split_ids(ids, len(id_columns))
    forecast, sold = (series[name].to_numpy() for name in ("forecast", "sold"))
    if len(ids) < 2 or not (found := find_levels(id_parts, sample := _sample(session, survey, sold))):
        return whole
    if outgrown := outgrown_total(found, sample.sales):
        total, times = outgrown
        raise InputError(
            f"The series add up to {times} times the total {ids[total].as_py()!r}, so some of them are subtotals, and "
            'each sale would count more than once. Put the word "subtotal" in their ids, or leave those rows out. To '
            'score all the series together, set sent_totals = "pooled" in [evaluation].'
        )

    named = dict(zip(_names(found, id_parts, id_columns), found, strict=True))
    sent = {name: level for name, level in named.items() if forecast[level.totals].any()}
    is_bottom = np.ones(len(ids), np.bool_)
    is_bottom[np.concatenate([level.totals for level in found])] = False
    if not forecast[is_bottom].any():
        is_bottom = np.isin(np.arange(len(ids)), sent.popitem()[1].totals)
    splitter = _Splitter(session, survey, inputs)
    bottom = splitter.without(ids.filter(~is_bottom))
    levels = []
    # A total cannot be narrowed to some of its parts.
    for name, level in () if survey.rules.only else sent.items():
        own = np.flatnonzero((level.total_of >= 0) & is_bottom)
        parts = pa.table({"total": ids.take(level.total_of[own]), "part": ids.take(own)})
        own_survey = splitter.only(ids.take(level.totals), None if sold[level.totals].any() else parts)
        levels.append(SentLevel(name=name, survey=own_survey, parts=parts))
    return Levels(bottom=bottom, sent=levels, asked=inputs.totals)


def _sample(session: Session, survey: Survey, sold: Flags) -> Sample:
    series = sold.size
    count = min(max(_SALES_SAMPLED // series, _FEWEST_PERIODS), _MOST_PERIODS)
    periods = known_periods(survey, survey.timeline.first, int(survey.slots.period[-1]))[-count:]
    sales, known = np.zeros(series * periods.size), np.zeros(series * periods.size, np.bool_)
    if periods.size:
        place = np.cumsum(np.bincount(periods - periods[0])) - 1
        with as_input_errors(survey.reading.actuals.label):
            history = define_history(session, survey, periods, merges=False)
            for rows in session.stream("derive/sales", _ROWS_AT_ONCE, history=history):
                cells = (
                    rows["series"].to_numpy() * np.int64(periods.size) + place[rows["period"].to_numpy() - periods[0]]
                )
                sales[cells], known[cells] = rows["value"].to_numpy(), True
    shape = series, periods.size
    return Sample(sales=sales.reshape(shape), known=known.reshape(shape), has_actuals=sold)


def _names(levels: Sequence[Level], ids: IdParts, id_columns: Sequence[str]) -> list[str]:
    names = []
    for number, level in enumerate(levels, 1):
        name = "total" if number == level.totals.size == 1 else f"level {number}"
        if ids.places and level.by is not None and level.by.any():
            name = " × ".join(id_columns[place] for place, kept in zip(ids.places, level.by, strict=True) if kept)
        names.append(f"sent: {name}")
    return names


@dataclass(frozen=True)
class _Splitter:
    session: Session
    survey: Survey
    inputs: Inputs

    def without(self, totals: pa.Array) -> Survey:
        reading = self.survey.reading
        narrowed = replace(
            reading,
            forecasts=self._narrowed(reading.forecasts, totals, among=False),
            actuals=self._narrowed(reading.actuals, totals, among=False),
            stock=reading.stock and self._narrowed(reading.stock, totals, among=False),
        )
        return self._survey(narrowed, self.survey.rules)

    def only(self, totals: pa.Array, parts: pa.Table | None) -> Survey:
        """With `parts`, their sales stand in for the totals' own. Stock and attributes describe parts alone."""
        session, reading, rules = self.session, self.survey.reading, self.survey.rules
        actuals = replace(
            reading.actuals, types={key: reading.actuals.types[key] for key in ("series_id", "date", "actual")}
        )
        if parts is not None:
            given = {"relation": actuals.name, "parts": session.register(parts), "lines": rules.transactions}
            actuals = replace(actuals, name=session.define("derive/sales_of_parts", stored=True, **given))
        narrowed = replace(
            reading,
            forecasts=self._narrowed(reading.forecasts, totals, among=True),
            actuals=self._narrowed(actuals, totals, among=True),
            stock=None,
            series=None,
        )
        plain: dict[str, object] = {"stock": None, "stock_step": None, "weight": None, "slices": []}
        if parts is not None and not len(parts):
            plain["missing"] = "skip"
        found = self._survey(narrowed, rules.model_copy(update=plain))
        return replace(found, evaluation=found.evaluation.model_copy(update={"slices": []}))

    def _narrowed(self, relation: Relation, ids: pa.Array, *, among: bool) -> Relation:
        listed = self.session.register(pa.table({"series_id": ids}))
        parts = {"relation": relation.name, "columns": relation.types, "ids": listed, "among": among}
        return replace(relation, name=self.session.define("derive/of_series", stored=False, **parts))

    def _survey(self, reading: Reading, rules: Rules) -> Survey:
        groups = count_groups(self.session, reading.forecasts, reading.level_sets)
        known = Known(groups=groups, chronology=self.survey.chronology, rules=rules)
        return take_survey(self.session, reading, self.inputs, known)
