"""What chance alone would cost a perfect forecast."""

import numpy as np

from ...metrics import best_attainable
from ...metrics.arguments import MAX_VALUE
from ...metrics.catalog import ratio
from ...metrics.findings import ALL
from ...reports.summary.scores import BestAttainable
from .comparison import Comparison


def attainable(comparison: Comparison) -> list[BestAttainable]:
    """For Poisson sales at each series' mean in the compared periods. Earlier rates would miss a rise or a fall."""
    table = comparison.reader.ask("rates", comparison.common, model=comparison.ranked[0])
    segment, n = table["segment"].to_numpy(), table["n"].to_numpy()
    best = best_attainable(np.minimum(table["rate"].to_numpy(), MAX_VALUE))
    found = []
    for name in (ALL, *comparison.rules.segments):
        if (counts := n if name == ALL else n * (segment == name)).any():
            sums = np.array([best.rate, best.mae, best.mrps, best.cross_entropy]) @ counts
            rate, mae, mrps, cross_entropy = sums / counts.sum()
            scores = {"mae": mae, "relative_mae": ratio(mae, rate), "mrps": mrps, "relative_mrps": ratio(mrps, rate)}
            found.append(BestAttainable(segment=name, **(scores | {"cross_entropy": cross_entropy})))
    return found
