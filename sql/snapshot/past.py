"""The actuals by themselves, for a store that does not want to read all of them for every run."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.history.scales import FIRST_PERIOD, Carried, naive_totals
from ..scores.rows import Span
from ..session import Session
from ..survey.survey import Survey
from .history_staging import known_periods, write_history
from .sales import sales_within

_TOTALS = ("absolute", "squared", "pairs", "first_period")


@dataclass(frozen=True)
class CarriedScales:
    """What the actuals up to a period add to each series' scale.

    It holds while those actuals and the rules stay the same, and serves origins from that period on.
    """

    through: int
    totals: pa.Table
    """A row for each `series_id` that has sold."""


def carried_by_code(survey: Survey, ids: pa.ChunkedArray, given: CarriedScales | None) -> Carried:
    nothing = Carried.nothing(len(ids), survey.timeline.first)
    if given is None:
        return nothing
    codes = pc.fill_null(pc.index_in(given.totals["series_id"], ids.combine_chunks()), -1).to_numpy()
    nothing.totals[codes[codes >= 0]] = np.column_stack([given.totals[name] for name in _TOTALS])[codes >= 0]
    return Carried(given.through, nothing.totals)


def carry_scales(
    session: Session, survey: Survey, through: int, older: CarriedScales | None, scratch: Path
) -> CarriedScales:
    """It reads only the actuals that `older` lacks."""
    ids, season = session.table("snapshot/series", codes=survey.series_codes)["series_id"], survey.rules.season
    carried = carried_by_code(survey, ids, older)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        files = write_history(
            session, survey, known_periods(survey, carried.through + 1 - season, through), ids, Path(folder)
        )
        totals = naive_totals(files.history(), carried, season, np.arange(len(ids)), np.array([through]))[:, 0]
    table = pa.table({"series_id": ids, **dict(zip(_TOTALS, totals.T, strict=True))})
    return CarriedScales(through, table.filter(np.isfinite(totals[:, FIRST_PERIOD])))


def read_sales(session: Session, survey: Survey, scratch: Path, spans: Sequence[Span]) -> pa.Table:
    """The actuals within the spans, as a snapshot would give them."""
    ids = pa.chunked_array([sorted({span.series_id for span in spans})], pa.string())
    codes = session.register(pa.table({"series_id": ids, "code": np.arange(len(ids), dtype=np.int32)}))
    periods = known_periods(survey, min((s.first for s in spans), default=0), max((s.last for s in spans), default=-1))
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        files = write_history(session, replace(survey, series_codes=codes), periods, ids, Path(folder), merges=True)
        return sales_within(spans, ids, files.history(), files.column("state"))
