"""One pass over the inputs: their periods, models and levels, and a fingerprint for each target date."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.findings import Note, NoteKind
from ..calendar.slots import Slots
from ..calendar.timeline import Timeline
from ..reading.inputs import Reading
from ..rules import Rules
from ..session import Session
from ..specs import Evaluation, Inputs
from .census import Census, content_columns, count_dates, count_groups
from .chronology import Chronology, date_census
from .parts import Part, fingerprint_parts
from .series_ids import number_series
from .settling import settle_rules


@dataclass(frozen=True, kw_only=True)
class Survey:
    reading: Reading
    evaluation: Evaluation
    chronology: Chronology
    rules: Rules
    models: list[str]
    slots: Slots
    parts: list[Part]
    notes: list[Note]
    groups: pa.Table
    """Each model, origin and date as the source has them, with its `slot` and row count `n`."""
    series_codes: str
    meaning: str
    """What the values stand for and what is made of them, which a hash of the values would miss."""

    @property
    def timeline(self) -> Timeline:
        return self.chronology.timeline

    @property
    def outcome_dates(self) -> dict[str, pa.Table]:
        return self.chronology.outcome_dates

    def why_nothing_is_due(self) -> str:
        return self.chronology.why_nothing_is_due(self.reading, self.slots)


@dataclass(frozen=True, kw_only=True)
class Known:
    """What the store knows of some kept rows without reading them."""

    groups: pa.Table
    chronology: Chronology
    naming: Reading | None = None
    """A reading with the same series, in fewer rows."""
    rules: Rules | None = None
    """Those of a window that these dates are to be compared with."""


def take_survey(session: Session, reading: Reading, inputs: Inputs, known: Known | None = None) -> Survey:
    codes, notes = number_series(session, (known and known.naming) or reading)
    if known and not reading.series:
        groups = known.groups
    else:
        groups = count_groups(session, reading.forecasts, reading.level_sets, codes if reading.series else None)
    if known:
        chronology = known.chronology
    else:
        by_date = {side: count_dates(session, relation) for side, relation in reading.outcomes.items()}
        chronology = date_census(reading, inputs, Census(groups, by_date))
    rules = (known and known.rules) or settle_rules(session, reading, inputs, chronology.dating, groups)
    slots, slot_of_group = chronology.slots_of(groups)
    timeline, meaning = chronology.timeline, _meaning(reading, inputs)
    return Survey(
        reading=reading,
        evaluation=inputs.evaluation,
        chronology=chronology,
        rules=rules,
        models=sorted(pc.unique(groups["model"]).to_pylist()),
        slots=slots,
        parts=fingerprint_parts(rules, meaning, slots, slot_of_group, groups, timeline),
        notes=[*reading.notes, *notes, *chronology.dating.notes, *_negatives(rules, timeline, slots)],
        groups=groups.append_column("slot", pa.array(slot_of_group)),
        series_codes=codes,
        meaning=meaning,
    )


def _meaning(reading: Reading, inputs: Inputs) -> str:
    relations = (reading.forecasts, reading.actuals, reading.stock, reading.series)
    columns = [relation and sorted({*content_columns(relation)} - {"unmade"}) for relation in relations]
    return repr([columns, reading.actuals_are_embedded, inputs.evaluation.catalog.signature])


def _negatives(rules: Rules, timeline: Timeline, slots: Slots) -> list[Note]:
    """Those in the history count too, as segments and the baseline rest on it."""
    n = int(timeline.total(timeline.negatives, np.array([timeline.first]), slots.period[-1:])[0])
    return [Note(kind=NoteKind.RETURN_LINE if rules.transactions else NoteKind.NEGATIVE_ACTUAL, n=n)] if n else []
