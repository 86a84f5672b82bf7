"""Reads all of a user's inputs into relations with our names and types."""

from dataclasses import dataclass, field

from ...metrics.findings import Note
from ..errors import InputError, listed
from ..layouts.columns import OUTCOMES
from ..session import Session
from ..sources.needs import Needs
from ..sources.reader import SourceReader
from ..specs import Inputs
from .agreement import check_own_actuals, with_m5_ids
from .forecasts import read_forecasts, shaped
from .horizons import with_dates
from .outcomes import IdColumns, read_actuals, read_series, read_stock, stock_among
from .relations import Relation, as_outcomes


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The inputs as the session sees them."""

    sources: SourceReader
    forecasts: Relation
    actuals: Relation
    stock: Relation | None = None
    series: Relation | None = None
    actuals_are_embedded: bool = False
    """Whether they are a column of the forecasts, and so repeat for each model and origin."""
    level_sets: list[tuple[float, ...]] = field(default_factory=list)
    """The levels of the `quantiles` lists, by their `level_set`."""
    dated_by_end: bool = False
    """Whether the name of the forecasts' date column says that it is a period's last day."""
    target: str | None = None
    """Which of a hub's targets the forecasts are for."""
    id_columns: IdColumns = field(default_factory=list)
    layouts: list[str] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def outcomes(self) -> dict[str, Relation]:
        return {"actuals": self.actuals} | ({"stock": self.stock} if self.stock else {})


def read(session: Session, inputs: Inputs, needs: Needs | None = None) -> Reading:
    sources = SourceReader(session, needs)
    sent = read_forecasts(sources, inputs)
    apart, ids = read_actuals(sources, inputs, sent)
    if apart and sent.has_series_as_columns and not ids[-1]:
        # The actuals are one series, so the columns are models.
        spec = inputs.forecasts.model_copy(update={"columns": inputs.forecasts.columns | {"series_id": []}})
        return read(session, inputs.model_copy(update={"forecasts": spec}), needs)
    dated = with_dates(session, inputs, sent, apart or sent.relation)
    if apart and sent.has_steps:
        dated = with_m5_ids(session, dated, apart)
    restated = check_own_actuals(session, inputs, dated, apart) if apart else []
    stock = read_stock(sources, inputs, ids) or (apart and stock_among(session, dated, apart))
    reading = Reading(
        sources=sources,
        forecasts=shaped(session, dated),
        actuals=apart or as_outcomes(session, dated, OUTCOMES),
        stock=stock,
        series=read_series(sources, inputs, sent, ids),
        actuals_are_embedded=apart is None,
        level_sets=sent.level_sets,
        dated_by_end=sent.dated_by_end,
        layouts=sent.layouts,
        unused_columns=sent.unused_columns,
        target=sent.target,
        id_columns=ids,
        notes=sent.notes + restated + sources.notes,
    )
    _require_slices(reading, inputs.evaluation.slices)
    return reading


def _require_slices(reading: Reading, wanted: list[str]) -> None:
    found = [*reading.forecasts.slices, *reading.actuals.slices, *(reading.series.slices if reading.series else [])]
    if absent := [name for name in wanted if f"slice:{name}" not in found]:
        raise InputError(f"`slices` names {listed(absent)}, which is not a column of the forecasts or the actuals.")
