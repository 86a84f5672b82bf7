"""The summary of an evaluation, as typed records. `as_dict` is its one serialiser."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import ConfigDict, Field, PlainSerializer

from ...metrics.catalog import Catalog, built_in
from ...metrics.findings import Note
from .data import DateRange, ModelFacts, Provenance, RowCount, Sales
from .records import Record
from .scores import (
    Apart,
    BaselineGain,
    BestAttainable,
    ByDate,
    ByHorizon,
    ByRate,
    BySlice,
    ByStock,
    Calibration,
    Score,
    ValueAdded,
)
from .spotlight import CostlySeries, Surprise
from .totals import TotalScores
from .verdicts import Decision, Doubt, GateResult, Pair, Verdict

FORMAT = 1


def _given(note: Note) -> dict[str, Any]:
    return {name: value for name, value in asdict(note).items() if value is not None}


class Summary(Record):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    format: int = FORMAT
    scores: list[Score]
    verdicts: list[Verdict]
    doubts: list[Doubt] = []
    decisions: list[Decision] = []
    value_added: list[ValueAdded] = []
    totals: list[TotalScores] = []
    rows: list[RowCount]
    window: DateRange
    gates: list[GateResult]
    models: list[ModelFacts]
    notes: list[Annotated[Note, PlainSerializer(_given)]]
    sales: Sales
    apart: list[Apart]
    baseline: list[BaselineGain]
    pairwise: list[Pair]
    best_attainable: list[BestAttainable]
    calibration: list[Calibration]
    by_horizon: list[ByHorizon]
    by_lag: list[ByHorizon] = []
    by_date: list[ByDate]
    by_rate: list[ByRate]
    by_stock: list[ByStock]
    slices: list[BySlice]
    surprises: list[Surprise]
    costliest: list[CostlySeries]
    slice_values: dict[str, int] = {}
    """How many values each slice has, of which `slices` may hold only those with most sales."""
    provenance: Provenance
    catalog: Catalog = Field(default_factory=built_in, exclude=True)
    """The metrics that its records name, a user's own included."""

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.status != "failed" for gate in self.gates)

    def as_dict(self) -> dict[str, Any]:
        """As summary.json has it. `Summary.model_validate` reads that back."""
        return self.model_dump(mode="json")
