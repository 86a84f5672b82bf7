"""The scores of forecasts that were added up, or that were sent as totals of others."""

from typing import Literal

from .data import DateRange, ModelFacts, RowCount
from .records import Number, Record
from .scores import Apart, BaselineGain, ByDate, ByHorizon, Calibration, Score
from .spotlight import CostlySeries
from .verdicts import Decision, Doubt, Pair, Verdict


class Adding(Record):
    """How one model's forecasts were added up."""

    model: str
    method: Literal["points", "paths", "independent", "sorted_draws"]
    """The last two take the periods as independent."""
    from_quantiles: bool
    """Every score is then an estimate."""


class Coherence(Record):
    """How far the totals that a model sent are from the sums of its own parts."""

    model: str
    n: int
    gap: Number
    """Σ |total − parts| / Σ parts."""
    excess: Number
    """Σ (total − parts) / Σ parts."""


class TotalScores(Record):
    name: str
    sent: bool = False
    by: list[str] | None = None
    period: str | None = None
    horizons: str | None = None
    reason: str | None = None
    """Why nothing could be scored, if so."""
    scores: list[Score] = []
    verdicts: list[Verdict] = []
    rows: list[RowCount] = []
    doubts: list[Doubt] = []
    decisions: list[Decision] = []
    parts_left_out: int = 0
    """Over series: the parts that lack an actual or a ranked model's forecast, and so are on neither side of a sum."""
    adding: list[Adding] = []
    coherence: list[Coherence] = []
    window: DateRange | None = None
    models: list[ModelFacts] = []
    apart: list[Apart] = []
    baseline: list[BaselineGain] = []
    pairwise: list[Pair] = []
    calibration: list[Calibration] = []
    by_horizon: list[ByHorizon] = []
    by_date: list[ByDate] = []
    costliest: list[CostlySeries] = []
