"""The sums that doubts are weighed by: of the suspect rows, and of the forecasts that are not compared."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from ...metrics.catalog import Metric
from ...metrics.history.chance import SURE_VOLUME
from ...metrics.kernels.compiled import Floats
from ...metrics.ranking.common_rows import Pattern
from ...metrics.ranking.doubts import DoubtKind
from ...metrics.ranking.swings import Tally
from .reader import ScoreReader

DOUBT = "__doubt"
"""The `dimension` of the slices that holds the suspect rows."""


def suspect_label(kind: DoubtKind, percent: int) -> str:
    """`percent` of a forecast's rows of actuals are in doubt."""
    return f"{kind} {percent}"


def parse_label(label: str) -> tuple[DoubtKind, float]:
    kind, percent = label.split()
    return DoubtKind(kind), int(percent) / 100


@dataclass(frozen=True)
class Sums:
    """One segment's and label's sums, by model and column."""

    by_model: dict[str, dict[str, float]]

    def column(self, name: str, models: Sequence[str]) -> Floats:
        return np.array([self.by_model.get(model, {}).get(name, 0) for model in models], np.float64)

    def tally(self, models: Sequence[str]) -> Tally:
        return Tally(**{each.name: self.column(each.name, models) for each in fields(Tally)})

    @property
    def periods(self) -> list[int]:
        """The first and the last of each model."""
        return [int(row[end]) for row in self.by_model.values() for end in ("first", "last") if end in row]


Labelled = dict[str, dict[str, Sums]]
"""By segment and label. What is absent is empty."""


def _labelled(table: pa.Table) -> Labelled:
    found: Labelled = defaultdict(lambda: defaultdict(lambda: Sums({})))
    for row in table.to_pylist():
        found[row.pop("segment")][row.pop("label", "")].by_model[row.pop("model")] = row
    return found


def tallies(reader: ScoreReader, metric: Metric, patterns: Sequence[Pattern], *, suspect: bool) -> Labelled:
    """Of the suspect rows, or of all rows under the empty label."""
    columns = {name: name for name in ("n", "actual", "rps", "cross_entropy", "point")}
    columns["loss"] = metric.sums[0].name
    return _labelled(
        reader.ask("tallies", patterns, columns=list(columns.items()), dimension=DOUBT if suspect else None)
    )


def unsold_series(reader: ScoreReader, patterns: Sequence[Pattern], periods: int) -> Labelled:
    return _labelled(reader.ask("unsold", patterns, periods=periods, sure=SURE_VOLUME))


def uncompared(reader: ScoreReader, metric: Metric, patterns: Sequence[Pattern], leader: str) -> Labelled:
    """Under the labels `omitted`, which the leader lacks, and `shared`."""
    return _labelled(reader.ask("uncompared", patterns, leader=leader, loss=metric.sums[0].name))


def lacked_series(reader: ScoreReader, leader: str) -> Labelled:
    return _labelled(reader.ask("lacked_series", leader=leader))
