"""What a perfect forecast would score at the rows' rates. These describe the rows, and no model."""

from .metric import Metric
from .sums import N, Sum

_RATE, _MAE, _MRPS, _CROSS_ENTROPY = map(Sum.of, ("rate", "best_mae", "best_mrps", "best_cross_entropy"))

BEST_ATTAINABLE = tuple(
    Metric(name=name, label=name, sums=sums)
    for name, sums in {
        "mae": (_MAE, N),
        "relative_mae": (_MAE, _RATE),
        "mrps": (_MRPS, N),
        "relative_mrps": (_MRPS, _RATE),
        "cross_entropy": (_CROSS_ENTROPY, N),
    }.items()
)
